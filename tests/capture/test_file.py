import gzip
import json
import tracemalloc
import zlib

import pytest
from builders import report_of
from support import PAIR, ROOT

import snoopcollapse
from snoopcollapse import InputError
from snoopcollapse.capture import file
from snoopcollapse.capture.schema import VERSION

FROZEN = ROOT / "tests" / "frozen"


def edited(**fields):
    return json.dumps(json.loads(gzip.decompress((FROZEN / "v1.capture").read_bytes())) | fields).encode()


@pytest.mark.parametrize("version", range(1, VERSION + 1))
def test_the_frozen_file_of_each_format_opens_whole(version):
    """Never record these again: they stand for the files that users have saved."""
    report = json.loads(snoopcollapse.load(FROZEN / f"v{version}.capture").to_json())

    def covers(actual, expected):  # later releases may add fields and reword advice
        if isinstance(expected, dict):
            return all(
                covers(actual[key], value)
                for key, value in expected.items()
                if key not in ("advice", "title")
            )
        if isinstance(expected, list):
            return len(actual) == len(expected) and all(map(covers, actual, expected))
        return actual == expected

    assert covers(report, json.loads((FROZEN / f"v{version}.json").read_text("utf-8")))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lambda: b"", "is empty"),
        (lambda: PAIR["1.10"].read_bytes()[:5000], "is truncated"),
        (lambda: PAIR["1.10"].read_bytes()[:-3], "is truncated"),
        (lambda: edited()[:900], "is truncated"),
        (lambda: PAIR["1.10"].read_bytes()[:-8] + bytes(8), "is corrupt"),
        (lambda: "inserting f(x) @ Main".encode("utf-16-le"), "UTF-16 with no byte-order mark"),
        (lambda: b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "neither a capture nor trees"),
        (lambda: b'{"name": "left-pad"}', "not a snoopcollapse capture"),
        (lambda: snoopcollapse.load(PAIR["1.10"]).to_json().encode(), "a JSON report, not a capture"),
        (lambda: edited(version=VERSION + 1), f"capture format {VERSION + 1}.*\nUpgrade"),
        (lambda: edited(version=7, run="changed beyond recognition"), "capture format 7"),
        (lambda: edited(methods=[]), "table of methods lacks"),
        (lambda: edited(logs=[{"kinds": "i", "values": [-1]}]), "a log refers"),
        (lambda: edited(logs=[{"kinds": "ii", "values": [0]}]), "more kinds than values"),
        (lambda: edited()[:-1] + b',"x":' + b"[" * 200_000 + b"]" * 200_000 + b"}", "nests far deeper"),
    ],
)
def test_a_bad_file_is_named_for_what_it_is(content, message):
    with pytest.raises(InputError, match=message):
        report_of(content())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_unpacked_capture_reads_the_same(encoding):
    text = gzip.decompress(PAIR["1.10"].read_bytes()).decode()
    assert report_of(text.encode(encoding)).data == snoopcollapse.load(PAIR["1.10"]).data


def test_a_bomb_is_refused_in_little_memory():
    packer = zlib.compressobj(1, wbits=31)
    bomb = (
        b"".join(packer.compress(bytes(2**24)) for _ in range(file.MAX_BYTES // 2**24 + 1)) + packer.flush()
    )
    tracemalloc.start()
    with pytest.raises(InputError, match="more than 512 MiB"):
        report_of(bomb)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 64 * 2**20


def test_a_huge_file_is_refused_unread(tmp_path):
    with (tmp_path / "huge").open("wb") as stream:
        stream.truncate(file.MAX_BYTES + 1)
    with pytest.raises(InputError, match="more than 512 MiB"):
        snoopcollapse.load(tmp_path / "huge")


def test_data_past_the_first_measure_is_read_whole():
    text = b"x" * (40 * 2**20)
    assert file.unpacked(gzip.compress(text, 1), "") == text


def grown(table, row, count):
    """The frozen capture of format 1, with more rows in one table."""
    rows = json.dumps(json.loads(edited())[table]).removesuffix("]") + f",{row}" * count + "]"
    return edited(**{table: "ROWS"}).replace(b'"ROWS"', rows.encode())


LARGE = [
    ("lists", "[]", 3_000_001),
    ("codes", "0", 16_000_001),
    ("instances", '[0,"f(::Int)",0,true]', 760_000),
]


@pytest.mark.parametrize(("table", "row", "count"), LARGE)
def test_what_the_first_release_opened_opens_within_the_cap(table, row, count, monkeypatch):
    monkeypatch.setenv("SNOOPCOLLAPSE_MEMORY", "0.5")
    assert report_of(grown(table, row, count)).summary == report_of(edited()).summary


def test_a_capture_of_more_than_256_mib_opens():
    assert report_of(edited() + b" " * 2**28).summary == report_of(edited()).summary


@pytest.mark.parametrize(("table", "row", "count"), LARGE)
def test_a_file_that_needs_more_than_the_cap_is_refused_undecoded(table, row, count, monkeypatch):
    monkeypatch.setenv("SNOOPCOLLAPSE_MEMORY", "0.1")
    content = grown(table, row, count)
    tracemalloc.start()
    with pytest.raises(InputError, match=r"GiB of memory or more .* SNOOPCOLLAPSE_MEMORY allows 0.1 GiB"):
        report_of(content)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2**30 / 10


def test_printed_trees_have_the_same_cap(monkeypatch):
    tree = "inserting f(::T{0}) @ M a.jl:{0} invalidated:\n"
    tree += " mt_backedges: 1: signature Tuple{{typeof(f), Any}} triggered MethodInstance for g{0}() (1 children)\n"
    text = "".join(map(tree.format, range(200))).encode()
    assert report_of(text).summary.causes == 200
    monkeypatch.setenv("SNOOPCOLLAPSE_MEMORY", "0.001")
    with pytest.raises(InputError, match="SNOOPCOLLAPSE_MEMORY allows"):
        report_of(text)


@pytest.mark.parametrize("cap", ["lots", "0", "nan", "-1"])
def test_a_cap_that_is_no_amount(cap, monkeypatch):
    monkeypatch.setenv("SNOOPCOLLAPSE_MEMORY", cap)
    with pytest.raises(InputError, match="a number of GiB"):
        report_of(edited())
