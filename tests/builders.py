"""PatchEdit-up captures, for tests of reading and reporting. Tests of recording run Julia."""

from dataclasses import dataclass

import msgspec

import snoopcollapse
from snoopcollapse.capture.schema import (
    FORMAT,
    VERSION,
    Capture,
    InstanceRow,
    Log,
    MethodRow,
    PackageRow,
    Run,
)

INSERT = "jl_method_table_insert"
DISABLE = "jl_method_table_disable"


@dataclass(frozen=True)
class Ref:
    kind: str
    row: int


class Builder:
    """Log entries are Refs, strings for tags, and numbers."""

    def __init__(self, julia="1.10.4", **run):
        self.capture = Capture(
            FORMAT, VERSION, Run(julia, run.pop("engine", "process"), **run), [], [], [], []
        )

    def package(self, name, **fields):
        names = [row.name for row in self.capture.packages]
        if name not in names:
            self.capture.packages.append(PackageRow(name, "package", **{"digest": "same", **fields}))
            names.append(name)
        return names.index(name)

    def method(self, name, package="Cause", line=1, argument="Any", piracy=False):
        row = MethodRow(
            name, package, self.package(package), "src/a.jl", line, f"{name}(::{argument})", piracy
        )
        self.capture.methods.append(row)
        return Ref("m", len(self.capture.methods) - 1)

    def instance(self, name, package="Victim", had_code=True, line=1, method=None, argument="Any"):
        method = method or self.method(name, package, line)
        self.capture.instances.append(InstanceRow(method.row, f"{name}(::{argument})", None, had_code))
        return Ref("i", len(self.capture.instances) - 1)

    def signature(self, text):
        self.capture.types.append(text)
        return Ref("t", len(self.capture.types) - 1)

    def methods(self, refs):
        self.capture.lists.append([ref.row for ref in refs])
        return Ref("l", len(self.capture.lists) - 1)

    def code(self, instance):
        self.capture.codes.append(instance.row)
        return Ref("c", len(self.capture.codes) - 1)

    def log(self, *entries):
        refs = []
        for entry in entries:
            if isinstance(entry, str):
                if entry not in self.capture.texts:
                    self.capture.texts.append(entry)
                entry = Ref("s", self.capture.texts.index(entry))
            refs.append(Ref("n", entry) if isinstance(entry, int) else entry or Ref("0", 0))
        self.capture.logs.append(Log("".join(ref.kind for ref in refs), [ref.row for ref in refs]))
        return self

    def content(self):
        return msgspec.json.encode(self.capture)

    def report(self):
        return report_of(self.content())


def report_of(content):
    return snoopcollapse.Report.read(content, "the test's input")
