"""Read what `@time_imports` prints, whether our own Julia printed it or a user pasted it."""

import re

from snoopcollapse.capture.file import MAX_ROWS, too_large
from snoopcollapse.capture.schema import FORMAT, VERSION, Capture, Load, LoadTimes, Run
from snoopcollapse.capture.trace import Trace
from snoopcollapse.text import plural, without_colour

ENGINE = "time-imports"

# Julia writes a large number as 1.2345e6. Before a line may stand what a log, a quote or a comment adds.
_NUMBER = r"\d{1,9}\.\d{1,9}(?:e\d)?"
_NAME = r"[^\W\d][\w!]{0,200}"
_LINE = re.compile(
    rf"(?<![\w.,])(?P<ms>{_NUMBER}) +ms +(?:(?P<parent>{_NAME}) (?:→|->|\S{{1,3}}) (?=\w+Ext|[A-Z]))?"
    rf"(?P<name>{_NAME})(?P<init>(?:\.{_NAME}){{0,9}}\.__init__\(\))?"
    rf"(?: +(?P<compiling>{_NUMBER})% compilation time)?(?: +\((?P<again><?\d{{1,3}})% recompilation\))?[ `]*$"
)
# A line with one of these was meant to be read, though its time may be damaged.
_OF_A_LOAD = re.compile(r"\dms\b|% (?:re)?compilation|__init__\(\)|^\W{0,40}\d{1,9}[.,]\d +\S")


def _lines(text: str) -> list[str]:
    rows = without_colour(text).replace("\xa0", " ").expandtabs().splitlines()
    return [row for row in rows if " ms" in row or _OF_A_LOAD.search(row[-600:])]


def loads(text: str) -> tuple[Load, ...]:
    """Read the time of each package.

    A package's line comes after those of its `__init__`s, and includes their time.
    """
    found, init = [], None
    for line in filter(None, (_LINE.search(row[-600:]) for row in _lines(text))):
        seconds = min(float(line["ms"]) / 1000, 1e9)
        if line["init"]:
            init = min((init or 0) + seconds, 1e9)
            continue
        compiling = seconds * min(float(line["compiling"] or 0) / 100, 1)
        again = compiling * min(float((line["again"] or "0").replace("<1", "0")) / 100, 1)
        found.append(Load(line["name"], line["parent"], seconds, init, compiling, again))
        init = None
    return tuple(found)


def parse(text: str, name: str) -> Trace | None:
    """Read a pasted `@time_imports` into a trace. Return None if the text holds something else."""
    if "invalidated:" in text or "ms" not in text:
        return None
    lines = _lines(text)
    if len(lines) > MAX_ROWS:
        raise too_large(name, f"{MAX_ROWS:,} lines of @time_imports")
    if not (found := loads(text)):
        return None
    read, warnings = [_LINE.search(line[-600:]) for line in lines], []
    if skipped := read.count(None):
        warnings.append(f"Left out: {plural(skipped, 'line')} with a time that could not be read.")
    if read[-1] and read[-1]["init"]:
        warnings.append("The text ends before the line of the last package, so it was cut off.")
    if asked := re.search(
        r"@time_imports\s(?:using|import)\s([\w!]+(?:\s?,\s?[\w!]+){0,50})", without_colour(text)
    ):
        names = re.findall(r"[\w!]+", asked[1])
    else:
        names = [load.package for load in found if load.parent is None][-1:]
    startup = LoadTimes(julia=None, load=min(sum(load.seconds for load in found), 1e9), loads=found)
    run = Run(julia="", engine=ENGINE, packages=tuple(names))
    return Trace(
        Capture(FORMAT, VERSION, run, [], [], [], [], startup=startup), exact=False, warnings=warnings
    )
