"""A project of small packages with a depot of its own, for tests of what makes caches stale."""

import os
import subprocess

from support import cli, uuid_of, write_package, write_project

import snoopcollapse


def reads(name):
    """Code that reads a preference of its package, as Preferences.jl does."""
    return f"""let uuid = Base.PkgId(@__MODULE__).uuid
    Base.record_compiletime_preference(uuid, "{name}")
    global {name} = get(Base.get_preferences(uuid), "{name}", 0)
end
"""


class Site:
    def __init__(self, folder, julia):
        self.folder, self.julia, self.depot = folder, julia, folder / "depot"
        self.project, self.packages, self.flags, self.variables = folder / "env", {}, [], {}

    def add(self, name, deps=(), body="", version="0.1.0", extension_for=None):
        """It includes a file, and reads the preference `level`."""
        imports = "".join(f"import {dep}\n" for dep in deps)
        source = f'module {name}\n{imports}include("part.jl")\n{reads("level")}{body}\nend\n'
        home = write_package(self.folder / f"{name}-{version}", name, source, deps, version)
        (home / "src" / "part.jl").write_text("const PART = 1\n")
        if extension_for:
            with (home / "Project.toml").open("a") as project:
                project.write(f'[weakdeps]\n{extension_for} = "{uuid_of(extension_for)}"\n')
                project.write(f'[extensions]\n{name}Ext = "{extension_for}"\n')
            (home / "ext").mkdir()
            (home / "ext" / f"{name}Ext.jl").write_text(
                f"module {name}Ext\nimport {name}, {extension_for}\nend\n"
            )
        self.packages[name] = home
        write_project(self.project, self.packages.values())

    def edit(self, name, file="src/part.jl"):
        with (self.packages[name] / file).open("a") as source:
            source.write("# edited\n")

    def prefer(self, **levels):
        text = "".join(f"[{name}]\nlevel = {level}\n" for name, level in levels.items())
        (self.project / "LocalPreferences.toml").write_text(text)

    def environment(self):
        return {"JULIA_DEPOT_PATH": f"{self.depot}{os.pathsep}", **self.variables}

    def caches(self, name="*"):
        return sorted(self.depot.glob(f"compiled/*/{name}/*.ji"))

    def load(self):
        """Gives the packages that Julia precompiled."""
        before = {file.read_bytes() for file in self.caches()}
        code = f"using {', '.join(self.packages)}"
        command = [self.julia, "--startup-file=no", *self.flags, f"--project={self.project}", "-e", code]
        subprocess.run(
            command, env=os.environ | self.environment(), check=True, capture_output=True, timeout=600
        )
        return {file.parent.name for file in self.caches() if file.read_bytes() not in before}

    def explain(self, monkeypatch, *names, **options):
        with monkeypatch.context() as patch:
            for name, value in self.environment().items():
                patch.setenv(name, value)
            settings = {"project": self.project, "julia": self.julia, "julia_flags": self.flags}
            return snoopcollapse.precompile(*names, progress=False, **settings | options)

    def cli(self, *words):
        return cli(
            "precompile", *words, "--project", self.project, "--julia", self.julia, env=self.environment()
        )
