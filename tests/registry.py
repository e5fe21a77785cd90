"""A Julia registry on disk, which Pkg can install from with no network."""

import os

from support import commit, git, uuid_of, write_package

# For a machine that cannot get the real one. Its macros only run their code, unless a preference says not to.
TOOLS = """module PrecompileTools
export @setup_workload, @compile_workload, @recompile_invalidations
function preference(mod, name)
    uuid = Base.PkgId(mod).uuid
    uuid === nothing && return true
    Base.record_compiletime_preference(uuid, name)
    return get(Base.get_preferences(uuid), name, true)
end
is_on(mod) = preference(PrecompileTools, "precompile_workloads") && preference(mod, "precompile_workload")
macro setup_workload(code) esc(:(if $is_on($__module__); let; $code; end; end)) end
macro compile_workload(code) esc(:(if $is_on($__module__); $code; end)) end
macro recompile_invalidations(code) esc(code) end
end
"""


class Registry:
    def __init__(self, folder):
        self.folder, self.others = folder, []
        self.index = folder / "depot" / "registries" / "Local"
        self.index.mkdir(parents=True)
        self._append("Registry.toml", f'name = "Local"\nuuid = "{uuid_of("Local")}"\n[packages]\n')

    def _append(self, name, text):
        with (self.index / name).open("a") as stream:
            stream.write(text)

    @property
    def variables(self):
        depots = f"{self.folder / 'depot'}{os.pathsep}{os.environ['JULIA_DEPOT_PATH']}"
        return {"JULIA_DEPOT_PATH": depots, "JULIA_PKG_SERVER": ""}

    def stacked(self):
        """Behind the session's depot, which then keeps the caches."""
        depot = os.environ["JULIA_DEPOT_PATH"].split(os.pathsep)[0]
        return {
            "JULIA_DEPOT_PATH": os.pathsep.join([depot, str(self.folder / "depot"), *self.others, ""]),
            "JULIA_PKG_SERVER": "",
        }

    def publish(self, name, source, deps=(), version="0.1.0"):
        repository = write_package(self.folder / name, name, source, deps, version)
        commit(repository)
        if not (self.index / name).exists():
            (self.index / name).mkdir()
            self._append("Registry.toml", f'{uuid_of(name)} = {{ name = "{name}", path = "{name}" }}\n')
            self._append(
                f"{name}/Package.toml",
                f'name = "{name}"\nuuid = "{uuid_of(name)}"\nrepo = "{repository.as_posix()}"\n',
            )
        self._append(
            f"{name}/Versions.toml",
            f'["{version}"]\ngit-tree-sha1 = "{git(repository, "rev-parse", "HEAD^{tree}")}"\n',
        )
        self._append(
            f"{name}/Deps.toml", f'["{version}"]\n' + "".join(f'{dep} = "{uuid_of(dep)}"\n' for dep in deps)
        )
