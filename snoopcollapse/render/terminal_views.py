"""The terminal's other views: the plan, the times, by victim, by package, one group whole, and a chain."""

from snoopcollapse.analysis.compare.diff import Diff
from snoopcollapse.analysis.model import Group, Report, Site, Step
from snoopcollapse.analysis.plan import advice
from snoopcollapse.analysis.report.flows import flows_by_cause, owner
from snoopcollapse.analysis.report.select import Chain
from snoopcollapse.analysis.trees import callers
from snoopcollapse.analysis.trees.fold import Branch, Call, Folder, walk
from snoopcollapse.capture.census import OTHERS
from snoopcollapse.render import plan_words, sections, words
from snoopcollapse.render.page import Page
from snoopcollapse.render.reader import SCREEN, Commands, Reader
from snoopcollapse.render.sections import diff, plan, time
from snoopcollapse.render.terminal import group_title
from snoopcollapse.render.writers.terminal import INDENT, item, write
from snoopcollapse.text import plural

# Past this depth a tree stops moving right, and its lines give their depth.
_DEEPEST_INDENT = 16


def by_plan(page: Page, report: Report, commands: Commands, _: bool) -> None:
    reader = Reader("terminal", commands, everything=True)
    write(page, [*sections.heading(report, reader), *plan.SECTION.build(report, reader)])


def by_upstream(page: Page, report: Report, commands: Commands, everything: bool) -> None:
    write(page, [*plan.upstream(report, Reader("terminal", commands, everything))])


def by_time(page: Page, report: Report, commands: Commands, _: bool) -> None:
    write(page, time.whole(report, Reader("terminal", commands)))


def of_diff(page: Page, result: Diff, everything: bool, more: str = "add --all") -> None:
    """`more` says how to see what does not fit."""
    blocks = diff.whole(result, Reader("terminal", everything=everything, width=page.width), more)
    write(page, blocks, last_line=None if everything else SCREEN - 2)


def by_victim(page: Page, report: Report, commands: Commands, everything: bool) -> None:
    """Each package that invalidated code, with the steps of the plan that are in it."""
    write(page, sections.heading(report, Reader("terminal")))
    totals: dict[str, int] = {}
    for index in callers.members(report, *report.groups):
        name = owner(report, report.instances[index])
        totals[name] = totals.get(name, 0) + report.instances[index].lost
    steps: dict[str, list[Step]] = {}
    for step in report.plan:
        steps.setdefault(step.at.package, []).append(step)
    names = sorted(totals.keys() | steps.keys(), key=lambda name: (-totals.get(name, 0), name))
    listed = names if everything else names[:8]
    each = max((SCREEN - len(page.lines) - 2) // max(len(listed), 1) - 3, 1)
    for name in listed:
        page.whole()
        page.line((name, "bold magenta"), right=(words.lost(report, totals.get(name, 0)), "bold red"))
        lines = steps.get(name, [])
        for step in lines if everything else lines[:each]:
            if everything:
                item(page, plan.step_item(step), "  ")
            else:
                where = words.short_place(step.at.file, step.at.line)
                page.line(
                    "  ",
                    (where, "cyan"),
                    f" {plan_words.where(step)}",
                    right=(plan_words.saving(step), "green"),
                )
        if not everything and len(lines) > each:
            page.whole((f"  … {plural(len(lines) - each, 'more step')}", "dim"))
    if not everything and names:
        more = f"{plural(len(names) - len(listed), 'more package')}, and " if len(names) > len(listed) else ""
        page.whole()
        page.whole((f"… {more}every step with its remedy: {commands.everything('victim')}", "dim"))


def by_package(page: Page, report: Report, commands: Commands, everything: bool) -> None:
    """Who invalidates whom."""
    write(page, sections.heading(report, Reader("terminal")))
    page.whole()
    page.paragraph("Who invalidates whom. Code that two packages invalidate counts for both.", "dim")
    largest = max((flow.lost for flow in report.flows), default=1)
    hidden = 0
    for cause, flows in flows_by_cause(report):
        listed = flows if everything else flows[: max(min(SCREEN - len(page.lines) - 2, 4), 0)]
        hidden += len(flows) - len(listed)
        if listed:
            page.line(
                ("The packages of the census" if cause == OTHERS else cause, "bold magenta"),
                right=(words.lost(report, sum(flow.lost for flow in flows)), "bold red"),
            )
        for flow in listed:
            bar = "█" * round(flow.lost / largest * page.width / 3)
            page.line(f"  → {flow.victim:<26} ", (bar, "cyan"), right=f"{flow.lost:,}     ")
    if hidden:
        page.whole((f"… {plural(hidden, 'more pair')}: {commands.everything('package')}", "dim"))


def whole_group(page: Page, report: Report, group: Group) -> None:
    """Every cause, call, site and instance of one group, with nothing shortened."""
    group_title(page, report, group)
    for text in (words.blame(report, group), *words.notes(report, group)):
        page.paragraph(text, "yellow", INDENT)
    page.whole((f"{INDENT}id {group.id}", "dim"))
    for call in Folder(report).fold(group, each_edge=True):
        page.whole()
        page.whole(
            ("global " if call.edges[0].kind == "binding" else "call ", "bold"),
            (call.edges[0].call or "not logged", "cyan"),
        )
        _whole_tree(page, report, call)
    for title, indices in (
        ("Causes", group.causes),
        ("Later methods that also match these calls, and would invalidate them too", group.also_matching),
    ):
        if indices:
            page.whole()
            page.whole((f"{title} ({len(indices):,})", "bold"))
        for index in indices:
            cause, (signature, where) = report.causes[index], words.described(report, index)
            marks = ([cause.kind] if cause.kind != "insert" else []) + (["piracy"] if cause.piracy else [])
            page.whole(
                "  ",
                (where, "dim"),
                f"  {signature}",
                ("".join(f"  [{m}]" for m in marks), "yellow"),
            )


def _whole_tree(page: Page, report: Report, call: Call) -> None:
    sites = call.sites()
    guides: list[str] = []
    for node, depth, last in walk(call.children):
        del guides[depth:]
        margin = "".join(guides[:_DEEPEST_INDENT]) + (f"[{depth}] " if depth > _DEEPEST_INDENT else "")
        guides.append("   " if last else "│  ")
        at = words.branch_place(report, node, {})
        note = f"  {node.lost:,} invalidated" if node.lost else "  counted elsewhere in this group"
        page.whole((margin + ("└─ " if last else "├─ "), "dim"), (words.branch(report, node, 60), "bold"),
                   (f"  {words.place(at)}" if at else "", "dim"), (note, "dim"))  # fmt: skip
        margin += guides[-1] + ("│ " if node.children else "  ")
        for instance in (report.instances[index] for index in node.instances):
            time = instance.recompile_seconds
            tail = (
                "  never compiled"
                if not instance.lost
                else ""
                if time is None
                else f"  recompiled in {words.seconds(time)}"
            )
            page.whole((margin, "dim"), instance.signature, (tail, "yellow"))
        if depth == 0 and call.edges[0].kind in ("instance", "signature") and report.summary.exact:
            _sites(page, report, call, node, sites, margin)


def _sites(
    page: Page, report: Report, call: Call, node: Branch, sites: dict[int, list[Site]], margin: str
) -> None:
    found = {(site.at.line, site.inferred): site for index in node.instances for site in sites.get(index, ())}
    for site in found.values():
        page.whole(
            (margin, "dim"), (f"at {words.place(site.at)}  ", "cyan"), (words.source(site.at), "italic")
        )
        if site.inferred is not None:
            page.whole((margin, "dim"), "   " + advice.about_call(call.edges[0].call, site, 10_000))
            page.whole(
                (margin, "dim"),
                ("   " + words.remedy(site, advice.for_site(site, call.edges[0].call)), "yellow"),
            )
    if not found:
        page.whole(
            (margin, "dim"),
            (advice.without_line(report.run), "dim"),
        )


def chains(page: Page, report: Report, name: str, found: list[Chain]) -> None:
    page.paragraph(
        f"{name} was invalidated by {plural(len(found), 'group')}. The shortest chain from each:", "bold"
    )
    for chain in found:
        page.whole()
        group_title(page, report, chain.group)
        call = Call([chain.edge])
        page.line((f"{INDENT}invalidates the ", "dim"), (words.call(call, page.width - 21), "cyan"))
        for step, index in enumerate(chain.instances):
            node = Branch(report.instances[index].method, [index])
            at = words.branch_place(report, node, {} if step else call.sites())
            where = f"  {words.place(at)}" if at else ""
            label = words.branch(report, node, max(page.width - len(where) - 16, 24))
            page.line((f"{INDENT}{'called by ' if step else 'made in   '} ", "dim"), label, (where, "dim"))
        if chain.specializations > 1:
            page.line((f"{INDENT}and so {chain.specializations:,} specializations of {name} in all", "dim"))
