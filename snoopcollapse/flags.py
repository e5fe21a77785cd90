"""Turn the options of a recording into flags, for the command line and the cell magic."""

import functools
import inspect
from collections.abc import Callable, Iterable
from typing import Annotated, Any

from typer import Option

from snoopcollapse.recording.options import DECLARED
from snoopcollapse.recording.request import joined_code

Command = Callable[..., None]


def flag(keyword: str, **changes: Any) -> Any:
    """Return an option's annotation for typer. The flag for code may be given several times."""
    option = DECLARED[keyword]
    described: dict[str, Any] = {
        "metavar": option.flag.value,
        "help": option.flag.help,
        "rich_help_panel": option.flag.panel,
    } | changes
    type_ = list[str] | None if option.is_list or keyword == "code" else option.type
    return Annotated[type_, Option(*option.names, **described)]


def as_settings(parsed: dict[str, Any]) -> dict[str, Any]:
    """Convert the values that typer parsed into the keywords that the Python functions take."""
    given = {name: value for name, value in parsed.items() if value not in (None, [])}
    return given | {"code": joined_code(given["code"])} if "code" in given else given


def recording_flags(
    keywords: Iterable[str] = DECLARED, /, **changes: dict[str, Any]
) -> Callable[[Command], Command]:
    """Give a command these options as flags. Its parameter `settings` receives their values, as the Python
    functions take them.

    `changes` has, by keyword, what this command tells typer in place of an option's own declaration.
    """
    names = list(keywords)

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def run(**given: Any) -> None:
            settings = as_settings({name: given.pop(name, None) for name in names})
            command(settings=settings, **given)

        parameters = []
        for own in inspect.signature(command).parameters.values():
            if own.name != "settings":
                parameters.append(own.replace(kind=own.KEYWORD_ONLY))
                continue
            for name in names:
                default = None if DECLARED[name].is_list else DECLARED[name].default
                annotation = flag(name, **changes.get(name, {}))
                parameters.append(
                    inspect.Parameter(name, own.KEYWORD_ONLY, default=default, annotation=annotation)
                )
        vars(run)["__signature__"] = inspect.Signature(parameters)
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return run

    return decorate
