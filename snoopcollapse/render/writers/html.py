"""Write blocks as HTML, through templates/blocks.html. This file also has what every template shares."""

import functools
import re
from base64 import b64encode
from collections.abc import Sequence
from pathlib import Path

import jinja2
from markupsafe import Markup

from snoopcollapse.render.blocks import Block, Span, as_span
from snoopcollapse.text import inert

_TEMPLATES = Path(__file__).parent.with_name("templates")
_IN_BACKTICKS = re.compile(r"(?<![^\s(])`(?!\s)([^`]+)(?<!\s)`(?![^\s.,;:)'])")
_CLASSES = {"faint": "sc-dim", "advice": "sc-advice", "bad": "sc-lost", "links": "sc-links"}


@functools.cache
def environment() -> jinja2.Environment:
    made = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATES),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: inert(value) if type(value) is str else value,
    )
    made.globals.update(
        Span=Span,
        as_span=as_span,
        CLASSES=_CLASSES,
        asset=lambda name: Markup((_TEMPLATES / name).read_text("utf-8")),
    )
    made.filters.update(prose=_prose, place=_place, base64=lambda text: b64encode(text.encode()).decode())
    return made


def _prose(text: str) -> Markup:
    """Write a sentence, with what it has in backticks as code.

    If text from Julia adds backticks, all of them stay as they are.
    """
    parts = _IN_BACKTICKS.split(inert(text))
    if "`" in "".join(parts):
        parts = [inert(text)]
    return Markup().join(_code(part) if at % 2 else part for at, part in enumerate(parts))


def _place(text: str) -> Markup:
    """Write a place so that a narrow window may break its path, but never its file's name or its line's number."""
    start, last = re.split(r"(?=[^\s/]*$)", inert(text), maxsplit=1)
    return Markup('%s<span class="sc-file">%s</span>') % (start, last) if last else Markup.escape(start)


def _code(text: str) -> Markup:
    is_command = text.startswith("snoopcollapse ")
    return Markup('<code class="sc-command">%s</code>' if is_command else "<code>%s</code>") % text


def write(blocks: Sequence[Block], is_page: bool) -> Markup:
    return Markup(vars(environment().get_template("blocks.html").module)["write"](blocks, is_page))
