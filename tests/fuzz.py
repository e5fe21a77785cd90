"""Mutation fuzzing of the three readers, through to every format.

`python tests/fuzz.py capture|log|trees SECONDS` runs one for longer than the tests do.
"""

import contextlib
import gzip
import json
import random
import sys
import time

from builders import report_of
from support import FIXTURES, ROOT

import snoopcollapse
from snoopcollapse.render import formats

CAPTURE = gzip.decompress((ROOT / "tests" / "frozen" / "v1.capture").read_bytes())
WITH_GRAPH = gzip.decompress((ROOT / "tests" / "frozen" / "v2.capture").read_bytes())
TREES = (FIXTURES / "trees" / "small.txt").read_bytes()
TAGS = [
    *(
        "jl_method_table_insert",
        "jl_method_table_disable",
        "jl_maybe_log_binding_invalidation",
        "invalidate_mt_cache",
    ),
    *("insert_backedges_callee", "verify_methods", "method_globalref", "unheard_of"),
]
SHAPES = [
    "in",
    "in",
    "in",
    "is",
    "ms",
    "t",
    "bs",
    "isnl",
    "tsnl",
    "tscl",
    "bscl",
    "isn",
    "isi",
    "csc",
    "msc0",
    "?",
    "0",
    "x",
]
ODD = [
    None,
    True,
    0,
    1,
    -1,
    2**31,
    2**70,
    1e308,
    "",
    "#",
    "{",
    "}",
    "(",
    "\x1b[2J",
    "@",
    "a" * 500,
    [],
    [[]],
    {},
]
WORDS = [
    b"inserting ",
    b" invalidated:",
    b"1: signature ",
    b"Tuple{",
    b"}",
    b"(",
    b" @ ",
    b" (0 children)",
    b"\n",
    b"\xff",
]
WORDS += [
    "⋮".encode(),
    b"rebinding ",
    b"Invalidating methods: ",
    b" with MethodInstance for ",
    b"9" * 30,
    b"\x00",
    b"\x1b[",
]


def spliced(rng, content):
    for _ in range(rng.randint(1, 6)):
        start, other = rng.randrange(len(content) + 1), rng.randrange(len(content) + 1)
        new = rng.choice(
            [b"", rng.randbytes(2), rng.choice(WORDS), content[other : other + rng.randint(1, 200)]]
        )
        content = content[:start] + new + content[start + rng.choice([0, 1, 1, 20, 300]) :]
    return content


def capture(rng):
    content = rng.choice([CAPTURE, WITH_GRAPH])
    if rng.random() < 0.1:
        return rng.choice([spliced(rng, content), spliced(rng, gzip.compress(content, mtime=0))])
    data = json.loads(content)
    for _ in range(rng.randint(1, 3)):
        holder = data
        while True:
            key = rng.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
            if not (isinstance(holder[key], (dict, list)) and holder[key] and rng.random() < 0.93):
                break
            holder = holder[key]
        alike = [value for value in ODD if type(value) is type(holder[key])] + [
            rng.randrange(6)
        ] * isinstance(holder[key], int)
        holder[key] = json.loads(json.dumps(rng.choice(alike if alike and rng.random() < 0.8 else ODD)))
    return json.dumps(data).encode()


def log(rng):
    data = json.loads(CAPTURE)
    data |= {
        "texts": TAGS,
        "types": ["f(::Any)", ""],
        "bindings": [["K", "Main", 0, True], ["L", "Main", 1, False]],
    }
    data |= {"globals": [[0, [0, 1]], [1, []]], "removed": [[0, 1], [2, None]], "edges": [], "searches": []}
    data["codes"] = list(range(len(data["instances"])))
    tables = {
        "i": "instances",
        "c": "codes",
        "m": "methods",
        "t": "types",
        "b": "bindings",
        "l": "lists",
        "s": "texts",
        "?": "texts",
    }
    data["logs"] = []
    for _ in range(2):
        kinds = "".join(rng.choices(SHAPES, k=rng.randint(0, 60)))
        values = [
            rng.randrange(len(data[tables[kind]])) if kind in tables else rng.randint(-1, 4) for kind in kinds
        ]
        data["logs"].append({"kinds": kinds, "values": values})
    return json.dumps(data).encode()


def trees(rng):
    return spliced(rng, TREES)


READERS = {"capture": capture, "log": log, "trees": trees}


def attempt(reader, seed):
    """Whether the input was accepted. Anything but a clear refusal propagates."""
    try:
        report = report_of(READERS[reader](random.Random(seed)))
    except snoopcollapse.InputError:
        return False
    texts = [
        report.to_text(by, everything)
        for by in ("cause", "victim", "package", "plan", "upstream")
        for everything in (False, True)
    ]
    texts += [group.to_text() for group in report.groups]
    difference = snoopcollapse.diff(report_of(CAPTURE), report)
    texts += [difference.to_text(), report.to_markdown(), difference.to_markdown(), report.to_dot()]
    assert not any("\x1b" in text for text in texts)
    for kind in ("json", "html", "sarif"):
        for data in (report.data, difference.data):
            formats.document(data, kind, formats.FormatOptions(package="Weak"))
    report._repr_html_()
    report.saves(methods=report.data.causes[:1])
    with contextlib.suppress(snoopcollapse.InputError):
        report.why("from_field")
    return True


if __name__ == "__main__":
    deadline, results = time.monotonic() + float(sys.argv[2]), []
    while time.monotonic() < deadline:
        try:
            results.append(attempt(sys.argv[1], len(results)))
        except Exception:
            print(f"failed at seed {len(results)}")
            raise
    print(f"{sys.argv[1]}: {len(results):,} inputs, {sum(results):,} accepted, no traceback")
