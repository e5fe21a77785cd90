"""The wheel, built from the sdist and installed read-only outside the checkout."""

import json
import os
import subprocess
import sys
import sysconfig
import venv

from support import ROOT


def test_the_wheel_works_read_only(lts, project, tmp_path):
    subprocess.run(
        [sys.executable, "-m", "build", "--outdir", tmp_path, ROOT], check=True, capture_output=True
    )
    (wheel,) = tmp_path.glob("*.whl")
    home = tmp_path / "env é"
    venv.create(home)
    scripts = sysconfig.get_path("scripts", "venv", {"base": home})
    subprocess.run(
        [sys.executable, "-m", "pip", "--python", home, "install", "--quiet", "--no-compile", wheel],
        check=True,
        capture_output=True,
    )
    (installed,) = home.glob("**/site-packages/snoopcollapse")
    files = sorted(installed.rglob("*"))
    for path in files:
        path.chmod(path.stat().st_mode & ~0o222)

    def run(*arguments):
        command = [f"{scripts}/snoopcollapse", *arguments, "--julia", lts]
        env = os.environ | {"PYTHONPYCACHEPREFIX": str(tmp_path / "bytecode")}
        return subprocess.run(
            command, cwd=tmp_path, env=env, check=True, capture_output=True, encoding="utf-8"
        ).stdout

    try:
        assert json.loads(run("demo", "--format", "json"))["summary"]["lost"] == 33
        assert "Type piracy by Pirate" in run(
            "analyze", "Painter", "Pirate", "--project", project, "--format", "html"
        )
        assert (installed / "bundled" / "census" / "census.json").is_file()
        assert sorted(installed.rglob("*")) == files  # root may write anywhere, so look
    finally:
        for path in files:
            path.chmod(path.stat().st_mode | 0o200)
