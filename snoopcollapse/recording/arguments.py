"""Keeping a script's arguments, which can hold secrets, out of what we save.

One gets into a signature if the script makes a type of it, as in `Val(Symbol(ARGS[1]))`.
"""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from snoopcollapse.capture.schema import Capture, FirstCallRow


def pattern(arguments: Sequence[str]) -> re.Pattern[str] | None:
    """Finds a word of an argument in a symbol, a field's name or a number. A flag's name is no secret."""
    values = (re.sub(r"^--?[^\W\d][\w-]*(=|$)", "", argument) for argument in arguments)
    words = {word for value in values for word in re.findall(r"\w{4,}", value)}
    if not words:
        return None
    word = f"(?:{'|'.join(map(re.escape, sorted(words)))})"
    symbol, quoted = rf"(?<![:<>.]):\w*{word}\w*", rf'(?:Symbol\(|var)"[^"]*{word}[^"]*"\)?'
    numbers = "".join(rf"|(?<![\w#]){number}\b" for number in sorted(filter(str.isdigit, words)))
    return re.compile(rf"{symbol}|{quoted}|\b\w*{word}\w*(?=::){numbers}")


def _hidden_in_call(row: FirstCallRow, secret: re.Pattern[str]) -> FirstCallRow:
    def in_keywords(names: str) -> str:
        return ", ".join("…" if secret.search(f":{name}") else name for name in names.split(", "))

    head, mark, keywords = row.call.partition("(…; ")
    call = secret.sub("…", head) + (mark and f"{mark}{in_keywords(keywords[:-1])})")
    if copies := row.copies:
        examples = tuple(in_keywords(secret.sub("…", example)) for example in copies.examples)
        copies = replace(copies, examples=examples)
    return replace(row, call=call, why=row.why and secret.sub("…", row.why), copies=copies)


def hidden_in(capture: Capture, arguments: Sequence[str]) -> Capture:
    if (secret := pattern(arguments)) is None:
        return capture
    instances = [replace(row, signature=secret.sub("…", row.signature)) for row in capture.instances]
    workload = capture.workload
    if workload and workload.split:
        calls = [_hidden_in_call(row, secret) for row in workload.split.calls]
        workload = replace(workload, split=replace(workload.split, calls=calls))
    return replace(capture, instances=instances, workload=workload)
