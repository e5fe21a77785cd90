"""The remedy for a variable that is captured and assigned again. Julia boxes it, and so knows nothing of its type."""

from collections.abc import Iterator

from snoopcollapse.analysis.plan.remedies.kinds import CallRemedy, WeakCall, compare, weak
from snoopcollapse.analysis.rewrite.edit import Rewrite
from snoopcollapse.analysis.rewrite.source import CallTarget
from snoopcollapse.analysis.rewrite.splices import Splice
from snoopcollapse.analysis.rewrite.syntax import SyntaxNode


def _sentence(case: WeakCall) -> str | None:
    if not case.because("box"):
        return None
    return (
        f"{case.subject('Variable {}', 'A variable')} is captured here and assigned more than "
        "once, so it is boxed: rebind it with let around the closure, or use a Ref."
    )


def _capturing(use: SyntaxNode, function: SyntaxNode) -> SyntaxNode | None:
    """Return the expression that makes the outermost closure around `use`, or None if `use` is in no closure."""
    for node in reversed([node for node in use.ancestors() if function.holds(node) and node is not function]):
        if node.kind in ("->", "function") or node.signature:
            return node
        if node.kind == "generator" or (node.kind == "do" and node.parts[0].kind != "call"):
            return node.parent
        if node.kind == "do":
            return node
    return None


def _rebound(file: str, closure: SyntaxNode, name: str) -> tuple[Splice, ...]:
    opening, text = f"let {name} = {name}", closure.text
    if (
        "\n" not in text
        or '"""' in text
        or any("\n" in n.text for n in closure.walk() if n.kind.endswith("string"))
    ):
        return Splice(file, closure.start, closure.start, f"{opening}; "), Splice(
            file, closure.end, closure.end, " end"
        )
    margin = closure.newline + closure.indent
    lines = [line if not line.strip() else "    " + line for line in text.split("\n")]
    return (Splice(file, closure.start, closure.end, opening + margin + "\n".join(lines) + margin + "end"),)


def _edit(target: CallTarget) -> Iterator[Rewrite]:
    reason, function = target.site.reason, target.around.function
    if not (reason and reason.kind == "box" and function and function.signature):
        return
    name, body = reason.subject, function.parts[-1]
    uses = [node for node in body.walk() if node.kind == "Identifier" and node.text == name]
    closures = list(dict.fromkeys(filter(None, (_capturing(use, function) for use in uses))))
    if closures and all(closure.is_plain and not closure.signature for closure in closures):
        yield Rewrite(
            tuple(splice for closure in closures for splice in _rebound(target.file, closure, name)),
            f"Rebind {name} with let where it is captured",
            True,
            f"In the lowered code, nothing assigns to {name} once it has been captured.",
        )


REMEDY = CallRemedy(
    "let",
    _sentence,
    weak(
        "function run(again)\nshape = Square()\nagain && (shape = Square())\nreturn (() -> area(shape))()\nend\nprecompile(run, (Bool,))",
        "(() -> area(shape))()",
        "let shape = shape; (() -> area(shape))() end",
    ),
    rewrites=_edit,
    judge=compare("Check that nothing assigns to the variable that {at} gets, once the closure is made."),
    intrusion=3,
)
