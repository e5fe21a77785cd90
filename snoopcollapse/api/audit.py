"""The two parts of an audit that need plain recordings: the other direction, and a new census's figures."""

from msgspec.structs import replace

from snoopcollapse.analysis.report.audit import harm
from snoopcollapse.analysis.report.build import build
from snoopcollapse.capture import census as files
from snoopcollapse.capture import file
from snoopcollapse.capture.schema import OwnHarm
from snoopcollapse.capture.trace import Trace
from snoopcollapse.errors import Interrupted, JuliaError
from snoopcollapse.recording import census
from snoopcollapse.recording.engines import julia_for, record
from snoopcollapse.recording.processes.runner import Runner
from snoopcollapse.recording.request import AuditRequest, PackageRequest, Request


def with_harm(recorded: tuple[bytes, Trace], request: Request, runner: Runner) -> tuple[bytes, Trace]:
    """Add to an audit what the package's own methods invalidate, and the same figure for the packages of the
    census.
    """
    content, trace = recorded
    if (audit := trace.capture.audit) is None or not isinstance(request, AuditRequest):
        return recorded
    plain = request.without_census(site_seconds=0, workload=None)
    try:
        report = build(record(plain, runner)[1])
    except JuliaError:
        return recorded
    except KeyboardInterrupt:
        raise Interrupted(content) from None
    source = census.of(request)
    if all(member.invalidates is None for member in source.packages):
        source = files.read(census.built_in())
    peers = {member.name: member.invalidates for member in source.packages if member.invalidates is not None}
    own = OwnHarm(*harm(report, trace.capture.run.mine), source.julia)
    trace.capture = replace(trace.capture, audit=replace(audit, harm=own, peers=peers))
    return file.encode(trace.capture), trace


def take_census(request: Request, runner: Runner) -> bytes:
    """Take a census, and return the content of its file. Each package that was named is also recorded alone."""
    julia = julia_for(request, runner)
    taken, environment, named = census.take(request, julia, runner)
    members = []
    for member in taken.packages:
        if member.name in named:
            alone = PackageRequest(
                packages=(member.name,),
                project=environment.project,
                found=julia,
                site_seconds=0,
            )
            member = replace(
                member,
                invalidates=harm(build(record(alone, runner, environment.variables)[1]), [member.name])[0],
            )
        members.append(member)
    return files.encode(replace(taken, packages=tuple(members)))
