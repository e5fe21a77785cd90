"""Make the help show only what to type, with the everyday options first.

Left alone, typer also prints Python's types, such as `<bool>` and `<list[str]>`.
"""

from typing import Any

from typer.core import TyperCommand, TyperGroup

from snoopcollapse.cli.options import FILTER_PANEL, OUTPUT_PANEL
from snoopcollapse.recording.options import AUDITING, HOW_TO_RECORD, WHAT_TO_RECORD

_PANELS = [None, OUTPUT_PANEL, FILTER_PANEL, WHAT_TO_RECORD, AUDITING, HOW_TO_RECORD]


def _without_types(parameters: list[Any]) -> list[Any]:
    for parameter in parameters:
        is_named = parameter.param_type_name == "argument" and parameter.metavar
        if is_named or getattr(parameter, "is_flag", False):
            parameter.display_type_rich = lambda ctx: None
    return parameters


class CommandWithoutTypes(TyperCommand):
    def get_params(self, ctx: Any) -> list[Any]:
        parameters = _without_types(super().get_params(ctx))
        return sorted(parameters, key=lambda each: _PANELS.index(getattr(each, "rich_help_panel", None)))


class GroupWithoutTypes(TyperGroup):
    def get_params(self, ctx: Any) -> list[Any]:
        return _without_types(super().get_params(ctx))
