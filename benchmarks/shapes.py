"""PatchEdit-up captures in which many groups share their callers, as real ones do."""

from snoopcollapse.capture import schema
from snoopcollapse.capture.log import REJECTED
from snoopcollapse.capture.schema import (
    FORMAT,
    VERSION,
    Capture,
    CodeNodeRow,
    GraphRows,
    InstanceRow,
    LineRow,
    MethodRow,
    PackageRow,
    Run,
)

SHAPES = ["one-caller", "hub"]


def shared(shape: str, size: int, left_out: int = 0) -> Capture:
    """`size` weak calls, each broken by a package of its own, under ten times as many callers.

    In "one-caller" one function makes all the calls. In "hub" each has a function of its own, and one
    function calls all of those. The first `left_out` calls are not made, for the other side of a diff.
    """
    run = Run("1.12.5", "process", project="Mine", sites="complete", source="images")
    graph = GraphRows(True, [], [])
    capture = Capture(
        FORMAT,
        VERSION,
        run,
        [PackageRow("Mine", "package", digest=str(left_out), studied=True)],
        [],
        [],
        [],
        graph=graph,
    )

    def method(name: str, package: int) -> int:
        owner, number = capture.packages[package].name, len(capture.methods)
        capture.methods.append(
            MethodRow(name, owner, package, "src/code.jl", 10 * number + 1, f"{owner}.{name}(::Any)", world=1)
        )
        return number

    def lost(name: str, callees: list[int]) -> int:
        capture.instances.append(InstanceRow(method(name, 0), f"Mine.{name}(::Vector{{Any}})", 0))
        graph.pieces.append(CodeNodeRow(len(capture.instances) - 1, "rejected", True, 100, 2, callees))
        return len(graph.pieces) - 1

    makers = (
        [lost("draw", [])] * size
        if shape == "one-caller"
        else [lost(f"draw{n}", []) for n in range(left_out, size)]
    )
    capture.lists.append([])
    for n, maker in zip(range(left_out, size), makers, strict=False):
        capture.packages.append(PackageRow(f"Adds{n}", "package", digest="same"))
        capture.lists.append([method(f"area{n}", len(capture.packages) - 1)])
        capture.types.append(call := f"area{n}(::Any)")
        edge, causes = len(capture.types) - 1, len(capture.lists) - 1
        graph.calls.append(schema.CallRow(maker, "t", edge, causes, 0, causes))
        site = schema.SiteRow(
            LineRow(maker, "src/code.jl", 10**7 + n, f"area{n}(items[1])"), 1, "Any", call=call
        )
        capture.searches.append(schema.SearchRow("t", edge, maker, (site,)))
    hub = makers[0] if shape == "one-caller" else lost("draw_all", makers)
    if shape == "hub":  # so that each group has the hub, and not only the first
        capture.texts.append(REJECTED)
        capture.logs.append(
            schema.Log("isi" * len(makers), [value for maker in makers for value in (hub, 0, maker)])
        )
    for n in range(10 * size):
        lost(f"plot{n}", [hub])
    return capture
