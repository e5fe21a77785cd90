"""Find our own folders, read small files, and write a file without ever leaving half of it."""

import contextlib
import errno
import os
import shutil
import stat
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import webencodings

from snoopcollapse.errors import InputError


def cache_folder(*parts: str) -> Path:
    """Return a folder under our cache, and create it if need be. SNOOPCOLLAPSE_CACHE moves the cache."""
    import platformdirs

    root = os.environ.get("SNOOPCOLLAPSE_CACHE") or platformdirs.user_cache_dir("snoopcollapse", False)
    folder = Path(root, *parts).absolute()
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"Cannot create the cache folder {folder}: {error.strerror}.",
            "Set SNOOPCOLLAPSE_CACHE to a folder that you can write to.",
        ) from error
    return folder


def calling_package() -> Path | None:
    """Return the folder of SnoopCollapse.jl, if that package has started this command."""
    folder = os.environ.get("SNOOPCOLLAPSE_JULIA_PACKAGE")
    return Path(folder) if folder else None


def bundled(name: str) -> Path:
    """Return a folder of ours, such as `julia`.

    The wheel ships it inside the package, and a checkout has it beside the package. Where SnoopCollapse.jl has
    started this command, `julia` is its own folder, which Julia has precompiled already.
    """
    if name == "julia" and (caller := calling_package()):
        return caller
    package = Path(__file__).parent
    installed = package / "bundled" / name
    return installed if installed.is_dir() else package.parent / name


def why(error: OSError | ValueError) -> str:
    """Return the operating system's reason for refusing a path."""
    return getattr(error, "strerror", None) or str(error)


def unusable(error: OSError) -> InputError:
    """Make a message for an error of the operating system that no code nearer to it has explained."""
    hints = {
        errno.ENOSPC: "Free some space on that disk. TMPDIR and SNOOPCOLLAPSE_CACHE move our own files.",
        errno.EACCES: "Check its permissions, and those of its folder.",
        errno.EROFS: "Work in a copy that you can write to.",
        errno.ENOENT: "Check that it is there, and that nothing removes it while this runs.",
        errno.EMFILE: "Raise the limit on open files, with `ulimit -n`.",
    }
    what = str(error.filename)[:300] if error.filename else "a file or stream"
    return InputError(
        f"Cannot use {what}: {why(error)[:600]}.",
        hints.get(error.errno or 0, "Mend that, and run this again."),
    )


def decoded(content: bytes, errors: str = "strict") -> str:
    """Decode bytes as UTF-8, unless a byte-order mark says otherwise."""
    return webencodings.decode(content, "utf-8", errors)[0]


def read_text(path: Path, hint: str) -> str:
    """Read a small text file that a person wrote. `hint` is the next step to show if that fails."""
    try:
        with path.open("rb") as stream:
            content = stream.read(2**20 + 1)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read {path}: {why(error)}.", hint) from error
    if len(content) > 2**20:
        raise InputError(f"{path} is larger than 1 MiB.", "Check that it is the right file.")
    with contextlib.suppress(UnicodeDecodeError):
        if "\0" not in (text := decoded(content)):
            return text
    raise InputError(f"{path} is not UTF-8 text.", "Save it as UTF-8.")


def check_writable(path: Path) -> None:
    """Refuse an output path now, rather than after a long recording."""
    try:
        if stat.S_ISDIR(path.stat().st_mode):
            raise InputError(f"Cannot write {path}: it is a folder.", "Give the name of a file.")
    except (FileNotFoundError, NotADirectoryError):
        if not path.parent.is_dir():
            raise InputError(
                f"Cannot write {path}: there is no folder {path.parent}.", "Create it first."
            ) from None
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot write {str(path)[:300]}: {why(error)}.", "Choose another place.") from error
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise InputError(f"Cannot write {path}: it is read-only.", "Choose another place.")


def write_atomically(path: Path, content: bytes) -> None:
    """Write a file so that it has all of `content`, or else stays as it was."""
    check_writable(path)
    try:
        if path.exists() and not path.is_file():  # a device or a pipe, which must not be replaced
            path.write_bytes(content)
            return
        target = Path(os.path.realpath(path))
        draft = target.with_name(f".{target.name[:40]}.{os.urandom(4).hex()}.tmp")
        try:
            with draft.open("xb") as stream:
                stream.write(content)
                stream.flush()
                os.fsync(stream.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise _unwritable(path, error) from error


def tell(line: str) -> None:
    """Print on stderr. If that is closed, or nobody reads it, the work goes on."""
    try:
        if sys.stderr is not None:
            print(line, file=sys.stderr, flush=True)
    except ValueError:
        pass
    except OSError:
        with contextlib.suppress(OSError):  # or Python tries again at exit, and fails with code 120
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())


def version() -> str:
    import importlib.metadata

    return importlib.metadata.version("snoopcollapse")


def append(path: Path, text: str) -> None:
    try:
        with path.open("a", encoding="utf-8", newline="\n") as stream:
            stream.write(text)
    except OSError as error:
        raise _unwritable(path, error) from error


def _unwritable(path: Path, error: OSError) -> InputError:
    return InputError(f"Cannot write {path}: {error.strerror}.", "Free some space, or choose another place.")


@contextlib.contextmanager
def scratch_folder(fill: Callable[[Path], None] = lambda _: None) -> Iterator[Path]:
    with contextlib.ExitStack() as stack:
        try:
            temporary = tempfile.TemporaryDirectory(prefix="snoopcollapse-", ignore_cleanup_errors=True)
            fill(folder := Path(stack.enter_context(temporary)))
        except OSError as error:
            raise InputError(
                f"Cannot use {error.filename or 'a temporary folder'}: {error.strerror}.",
                "Free some space there, or set TMPDIR to a folder that you can write to.",
            ) from error
        yield folder
