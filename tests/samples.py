"""The manual's samples of output, and its pictures. `python tests/samples.py` writes them anew.

A comment in a page says where the block or the picture under it comes from:

    <!-- sample: NAME.capture: WORDS | LINES -->   these lines of `snoopcollapse WORDS`, with that capture as `last`
    <!-- sample: live | LINES -->                  these lines of the block's own command, in a copy of the tutorial
    <!-- picture: NAME.capture: KEYS -->           `explore` after these keys

A page's live commands run in order in one copy. Words after `live` name what is done to the copy first.
"""

import asyncio
import html
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from support import CAPTURES, ROOT, cli

import snoopcollapse
from snoopcollapse import versions
from snoopcollapse.explore.app import Explorer

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SAMPLE = re.compile(r"(?ms)^<!-- sample: ([^\n|]+) \| ([\d,-]+) -->\n```text\n\$ ([^\n]+)\n(.*?)^```")
PICTURE = re.compile(r"<!-- picture: (\S+): ([\w ]+) -->\n!\[.*\]\((.+)\)")
TIME = re.compile(r"\d m?s\b")

RECORD = "snoopcollapse analyze Invoices Labels --project . --save"
EDIT = "sed -i.old 's/name::AbstractString/name::String/' Invoices/src/Invoices.jl"
FIRST = {
    "live": "",
    "live, after an edit": f"{RECORD} before.capture && {EDIT}",
    "live, both captures": f"{RECORD} before.capture && {EDIT} && {RECORD} after.capture",
}


def shell(command, folder, julia):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    variables = os.environ | {"PATH": path, "SNOOPCOLLAPSE_JULIA": str(julia)}
    done = subprocess.run(
        ["sh", "-ec", command], cwd=folder, env=variables, capture_output=True, encoding="utf-8", timeout=900
    )
    assert done.returncode == 0, command + done.stdout + done.stderr
    return done.stdout


def output(source, command, folder, julia):
    """Return the lines that a sample's command prints."""
    if source in FIRST:
        shell(FIRST[source], folder, julia)
        return shell(command, folder, julia).splitlines()
    name, words = source.split(": ")
    shutil.copy(CAPTURES / name, folder / "last")
    return cli(*words.split(), cwd=folder).stdout.splitlines()


def chosen(lines, ranges):
    """Return some of the lines, with a mark wherever others are left out between them."""
    shown, last = [], 0
    for part in ranges.split(","):
        first, _, end = part.partition("-")
        shown += ["    ⋮"] * bool(shown and any(lines[last : int(first) - 1]))
        shown += lines[int(first) - 1 : (last := int(end or first))]
    return "".join(f"{line}\n" for line in shown)


def picture(name, keys, folder):
    async def run():
        app = Explorer(
            snoopcollapse.load(folder / name if (folder / name).exists() else CAPTURES / name).data
        )
        async with app.run_test(size=(110, 26)) as pilot:
            for key in keys.split():
                await pilot.press(key)
                await pilot.pause()
            return app.export_screenshot(title="snoopcollapse explore", simplify=True)

    # The picture is to need no font from the network.
    return re.sub(r"(?s)@font-face \{.*?\}\s*", "", asyncio.run(run()))


def words_in(svg):
    return html.unescape(" ".join(re.findall(r"<text[^>]*>([^<]*)", svg))).split()


def copy_of_the_tutorial(folder):
    return shutil.copytree(ROOT / "examples" / "tutorial", folder / "tutorial").resolve()


def write(page, julia):
    with tempfile.TemporaryDirectory() as scratch:
        folder = copy_of_the_tutorial(Path(scratch))
        if "sample: live" in page.read_text("utf-8"):
            shell(f"{RECORD} /dev/null", folder, julia)  # so that no sample tells of precompiling

        def anew(found):
            lines = chosen(output(found[1], found[3], folder, julia), found[2])
            return f"{found[0][: found.start(4) - found.start()]}{lines}```"

        page.write_text(text := SAMPLE.sub(anew, page.read_text("utf-8")), "utf-8")
        for name, keys, file in PICTURE.findall(text):
            (page.parent / file).write_text(picture(name, keys, folder), "utf-8")


if __name__ == "__main__":
    for each in [Path(word) for word in sys.argv[1:]] or PAGES:
        write(each, versions.DEFAULT_VERSION)
