"""Work out which packages load, as things are or without one dependency."""

from collections.abc import Iterable, Mapping

from snoopcollapse.capture.schema import Dependent


def loaded_by(
    packages: Mapping[str, Dependent], roots: Iterable[str], without: tuple[str, str] | None = None
) -> set[str]:
    """Return the packages and extensions that load with `roots`.

    `without` names a package and one of its dependencies, which it is taken not to have.
    """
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
