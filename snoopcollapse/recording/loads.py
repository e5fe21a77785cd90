"""The packages that a script loaded, and in what surroundings. julia/templates/loads.jl writes and replays that file."""

from dataclasses import dataclass, field


@dataclass
class PackageLoad:
    """`variables` has what the script had set in `ENV` by then."""

    name: str
    uuid: str | None = None
    load_path: list[str] = field(default_factory=list)
    variables: dict[str, str] = field(default_factory=dict)


def parse(text: str) -> list[PackageLoad]:
    found: list[PackageLoad] = []
    for word in text.split("\0")[:-1]:
        kind, value = word[0], word[1:]
        if kind == "N":
            found.append(PackageLoad(value))
        elif kind == "I" and value != "nothing":
            found[-1].uuid = value
        elif kind == "P":
            found[-1].load_path.append(value)
        elif kind == "S" and not value.startswith("SNOOPCOLLAPSE_"):
            key, _, setting = value.partition("=")
            found[-1].variables[key] = setting
    return found
