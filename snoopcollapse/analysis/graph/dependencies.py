"""Which packages load, as things are or without one dependency."""

from collections.abc import Iterable, Mapping

from snoopcollapse.capture.schema import Dependent


def loaded_by(
    packages: Mapping[str, Dependent], roots: Iterable[str], without: tuple[str, str] | None = None
) -> set[str]:
    """The packages and extensions that `roots` load. `without` is a package, and a dependency that it no longer has."""
    found: set[str] = set()
    pending = [name for name in roots if name in packages]
    while pending:
        if (name := pending.pop()) not in found:
            found.add(name)
            pending += [need for need in packages[name].needs if need in packages and (name, need) != without]
    # A trigger that is not among the packages is in Julia's own image.
    return found | {
        package.name
        for package in packages.values()
        if package.is_extension and all(need in found for need in package.needs if need in packages)
    }
