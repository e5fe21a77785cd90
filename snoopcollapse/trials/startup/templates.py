"""Write Julia code for precompiling, from the templates in julia/templates. All such code is written here."""

import re
from collections.abc import Iterable

from snoopcollapse.files import bundled
from snoopcollapse.recording.request import string_literal


def _text(template: str) -> str:
    """Return a template's text.

    A line that includes another template becomes that one's text, so that the result is one file.
    """
    text = (bundled("julia") / "templates" / template).read_text("utf-8")
    return re.sub(r'(?m)^include\("(\w+\.jl)"\)\n', lambda found: _text(found[1]), text)


def filled(template: str, **code: str) -> str:
    """Fill in a template.

    `__NAME__` becomes the Julia code that is given as `name`, and a macro such as `@__DIR__` stays.
    """
    return re.sub(r"(?<![@\w])__([A-Z_]+)__\b", lambda found: code[found[1].lower()], _text(template))


def strings(texts: Iterable[str]) -> str:
    return ", ".join(map(string_literal, texts))


def package_id(name: str, uuid: str | None) -> str:
    return (
        f"Base.PkgId({f'Base.UUID({string_literal(uuid)})' if uuid else 'nothing'}, {string_literal(name)})"
    )


def project_header(name: str, uuid: str) -> str:
    return f'name = "{name}"\nuuid = "{uuid}"\nversion = "0.1.0"\n'


def lines(texts: Iterable[str]) -> str:
    return "".join(f"{text}\n" for text in texts)
