"""The remedy for an abstract call that matches so few methods that inference follows it into each: `@max_methods
1`.
"""

from collections.abc import Iterator

from snoopcollapse.analysis.names import called_function
from snoopcollapse.analysis.plan.remedies.kinds import SHAPES, CallRemedy, RemedyExample, WeakCall
from snoopcollapse.analysis.rewrite.edit import Rewrite
from snoopcollapse.analysis.rewrite.source import CallTarget, Code
from snoopcollapse.analysis.rewrite.splices import Splice
from snoopcollapse.analysis.rewrite.syntax import SyntaxNode


def _sentence(case: WeakCall) -> str | None:
    count = (case.site and case.site.methods) or 0
    if count < 2 or not (case.site and case.site.inferred) or case.site.inferred.startswith("Union{"):
        return None
    return (
        f"Julia compiles this call against all {count} methods that match it. Assert a concrete type. Or put "
        "`Base.Experimental.@max_methods 1` at the top of the module, which stops that everywhere in it."
    )


_SLOWER = "Julia no longer infers the result of an abstract call that matches several methods, so code after one may run slower."


def _before(
    code: Code, file: str, statement: SyntaxNode, line: str, since: tuple[int, int]
) -> tuple[Splice, ...]:
    lines = (
        [line]
        if code.oldest_julia >= since
        else [f'@static if VERSION >= v"{since[0]}.{since[1]}"', f"    {line}", "end"]
    )
    start = statement.line_start
    # A comment belongs to the statement under it.
    while (above := statement.content.rfind(b"\n", 0, max(start - 1, 0)) + 1) < start and statement.content[
        above:start
    ].lstrip().startswith(b"# "):
        start = above
    return (
        Splice(
            file,
            start,
            start,
            "".join(f"{statement.indent}{text}{statement.newline}" for text in lines) + statement.newline,
        ),
    )


def _module_of(node: SyntaxNode) -> SyntaxNode | None:
    return next((outer for outer in node.ancestors() if outer.kind == "module"), None)


def _module_body(code: Code, file: str, node: SyntaxNode) -> tuple[str, SyntaxNode] | None:
    """Return the file and the block of the module that `node` is in, following the `include` of its file."""
    for _ in code.trees:
        if module := _module_of(node):
            return file, module.parts[-1]
        name = file.rpartition("/")[2]
        includes = [
            (other, call)
            for other, tree in code.trees.items()
            for call in tree.walk()
            if call.callee == "include"
            and any(n.kind == "String" and n.text.rpartition("/")[2] == name for n in call.walk())
        ]
        if len(includes) != 1:
            break
        file, node = includes[0]
    return None


def _edit(target: CallTarget) -> Iterator[Rewrite]:
    code, call = target.code, target.site.call or ""
    name = called_function(call)
    facts = code.facts(target.file, target.call or target.around, name)
    if not facts or facts.methods < 2 or (home := _module_body(code, target.file, target.around)) is None:
        return
    is_own = call.startswith(f"{code.package}.{name}(") or (
        f"::typeof({code.package}.{name})" in call and call.startswith("Core.kwcall(")
    )
    entry, body = home
    macros = (node for tree in code.trees.values() for node in tree.walk() if node.kind == "macrocall")
    limits = [
        node.parts[-1]
        for node in macros
        if "max_methods" in node.text and node.name.endswith(("max_methods", "compiler_options"))
    ]
    # There is a limit already, which the author or an earlier edit set.
    if any(
        limit.parts[0].name == name if limit.kind == "function" else _module_of(limit) is body.parent
        for limit in limits
    ):
        return
    module = body.parent.parts[0].text if body.parent else ""
    if is_own and module == code.package and (defined := next(code.definitions(name), None)):
        file, statement = defined[0], defined[1].statement
        is_top = statement.parent and (statement.parent.kind == "toplevel" or statement.parent is body)
        if is_top and statement.starts_line and _module_body(code, file, statement) == home:
            line = f"Base.Experimental.@max_methods 1 function {name} end"
            yield Rewrite(
                _before(code, file, statement, line, (1, 9)), f"Set @max_methods 1 for {name}", False, _SLOWER
            )
    if body.parts and body.parts[0].starts_line:
        splices = _before(code, entry, body.parts[0], "Base.Experimental.@max_methods 1", (1, 8))
        yield Rewrite(splices, f"Set @max_methods 1 for the module {module}", False, _SLOWER, sweeping=True)


REMEDY = CallRemedy(
    "max_methods",
    _sentence,
    RemedyExample(
        f"{SHAPES}; @noinline area(::Square) = 2",
        "# top\n@noinline run(shape) = area(shape)\nprecompile(on_first, (typeof(run), Vector{Shape}))",
        "struct Circle <: Shape end; area(::Circle) = 3",
        ("# top", "Base.Experimental.@max_methods 1"),
    ),
    rewrites=_edit,
    intrusion=6,
    changes_inference=True,
)
