"""Make the help show only what to type.

Left alone, typer also prints Python's types, such as `<bool>` and `<list[str]>`.
"""

from typing import Any

from typer.core import TyperCommand, TyperGroup


def _without_types(parameters: list[Any]) -> list[Any]:
    for parameter in parameters:
        is_named = parameter.param_type_name == "argument" and parameter.metavar
        if is_named or getattr(parameter, "is_flag", False):
            parameter.display_type_rich = lambda ctx: None
    return parameters


class CommandWithoutTypes(TyperCommand):
    def get_params(self, ctx: Any) -> list[Any]:
        return _without_types(super().get_params(ctx))


class GroupWithoutTypes(TyperGroup):
    def get_params(self, ctx: Any) -> list[Any]:
        return _without_types(super().get_params(ctx))
