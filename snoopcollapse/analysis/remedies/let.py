"""A variable that is captured and assigned again is boxed, and so of any type."""

from snoopcollapse.analysis.remedies.kinds import Remedy, WeakCall, weak


def _sentence(case: WeakCall) -> str | None:
    if not case.because("box"):
        return None
    return (
        f"{case.subject('Variable {}', 'A variable')} is captured here and assigned more than "
        "once, so it is boxed: rebind it with let around the closure, or use a Ref."
    )


REMEDY = Remedy(
    WeakCall,
    20,
    _sentence,
    weak(
        "function run(again)\nshape = Square()\nagain && (shape = Square())\nreturn (() -> area(shape))()\nend\nprecompile(run, (Bool,))",
        "(() -> area(shape))()",
        "let shape = shape; (() -> area(shape))() end",
    ),
)
