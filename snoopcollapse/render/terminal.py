"""The report on one screen: the headline, the largest groups, and what to fix first."""

from dataclasses import dataclass
from typing import Literal

from snoopcollapse.analysis.fold import Branch, Call, fold
from snoopcollapse.analysis.model import Fix, Group, Report, Site
from snoopcollapse.render import words
from snoopcollapse.render.outline import Shown, outline
from snoopcollapse.render.page import Page
from snoopcollapse.text import plural

SCREEN = 60
INDENT = "    "
_FIXES = 3
_BRIEF_GROUPS = 4

View = Literal["cause", "victim", "package"]


@dataclass(frozen=True)
class Commands:
    """How to see what is hidden: in a shell given the capture's quoted name, else in Python."""

    source: str | None = None
    options: str = ""

    def show(self, group: Group) -> str:
        return (
            f"snoopcollapse show {self.source} {group.rank}"
            if self.source
            else f"report.group({group.rank}).to_text()"
        )

    def everything(self, view: View = "cause") -> str:
        if self.source is None:
            return "report.to_text(" + ("" if view == "cause" else f'by="{view}", ') + "everything=True)"
        return f"snoopcollapse report {self.source}{self.options}{'' if view == 'cause' else ' --by ' + view} --all"


def heading(page: Page, report: Report) -> None:
    page.paragraph(words.headline(report), "bold")
    page.paragraph(words.context(report), "dim")
    for warning in report.warnings:
        page.paragraph(f"Warning: {warning}", "yellow")


def render(page: Page, report: Report, commands: Commands, everything: bool = False) -> None:
    heading(page, report)
    ending = page.blank()
    _workload(ending, report, everything)
    _fixes(ending, report, commands, len(report.fixes) if everything else _FIXES)
    room = SCREEN - len(ending.lines) - 1  # the last line counts the groups that do not fit
    shown = 0
    for group in report.groups:
        block = page.blank()
        block.whole()
        group_block(
            block,
            report,
            group,
            commands,
            12 if everything or len(report.groups) <= 2 else 5 if shown == 0 else 3,
        )
        reserved = min(len(report.groups) - shown - 1, _BRIEF_GROUPS)
        if shown and not everything and len(page.lines) + len(block.lines) + reserved + 1 > room:
            break
        page.lines += block.lines
        shown += 1
    rest = report.groups[shown:]
    if rest:
        page.whole()
    while rest and len(page.lines) < room:
        group_title(page, report, rest[0])
        rest = rest[1:]
    if shown < len(report.groups):
        more = (
            f"{plural(len(rest), 'more group')} of at most {rest[0].lost:,} lost" if rest else "their trees"
        )
        page.whole((f"{INDENT}… {more}: {commands.everything()}", "dim"))
    page.lines += ending.lines


def group_title(page: Page, report: Report, group: Group) -> None:
    count = words.lost(report, group.lost)
    where = words.cause_place(report, group)
    if len(group.title) + len(where) + len(count) + 8 > page.width:
        where = where.rpartition("/")[2]
    page.line(
        (f"{group.rank:>2}  ", "bold"),
        (group.title, "bold magenta"),
        (f"  {where}", "dim"),
        right=(count, "bold red"),
    )


def group_block(page: Page, report: Report, group: Group, commands: Commands, nodes: int) -> None:
    group_title(page, report, group)
    verdict, notes = words.blame(report, group), " · ".join(words.notes(report, group))
    together = " · ".join(filter(None, [verdict, notes]))
    for text in [together] if len(together) + len(INDENT) <= page.width else [verdict, notes]:
        if text:
            page.line(INDENT, (text, "yellow"))
    top, hidden = outline(fold(report, group), nodes)
    _tree(page, report, top, INDENT, {})
    unseen = [f"{hidden:,} more lost"] if hidden else []
    unseen += [f"all {plural(len(group.causes) + len(group.also_matching), 'method')}"] * (
        len(group.causes) + len(group.also_matching) > 1
    )
    if unseen:
        page.whole((f"{INDENT}   … {', '.join(unseen)}: {commands.show(group)}", "dim"))


def _tree(page: Page, report: Report, nodes: list[Shown], margin: str, sites: dict[int, list[Site]]) -> None:
    for shown in nodes:
        last, node = shown is nodes[-1], shown.node
        guide = margin + ("└─ " if last else "├─ ")
        if isinstance(node, Call):
            page.line((guide, "dim"), (words.call(node, page.width - len(guide) - 8), "cyan"))
        else:
            branch_line(page, report, node, guide, sites)
        below = node.sites() if isinstance(node, Call) else {}
        _tree(page, report, shown.children, margin + ("   " if last else "│  "), below)


def branch_line(page: Page, report: Report, node: Branch, guide: str, sites: dict[int, list[Site]]) -> None:
    at = words.branch_place(report, node, sites)
    where = f"  {words.short_place(at.file, at.line)}" if at else ""
    label = words.branch(report, node, max(page.width - len(guide) - len(where) - 10, 24))
    page.line(
        (guide, "dim"), label, (where, "dim"), right=(f"{node.lost:,}     " if node.lost else "", "dim")
    )


def _workload(page: Page, report: Report, everything: bool) -> None:
    if (sentence := words.workload(report)) is None:
        return
    page.whole()
    page.paragraph(sentence, "bold")
    costly = words.costliest(report)
    listed = costly if everything else costly[:4]
    for group in listed:
        page.line(
            f"{group.rank:>2}  {group.title}", right=(words.seconds(group.recompile_seconds or 0), "bold red")
        )
    rest = [f"{plural(len(costly) - len(listed), 'more group')} cost less"] * (len(costly) > len(listed))
    free = sum(group.recompile_seconds == 0 for group in report.groups)
    rest += [f"{plural(free, 'group')} cost it nothing"] * bool(costly and free)
    if rest:
        page.line(INDENT, ("; ".join(rest), "dim"))


def _fixes(page: Page, report: Report, commands: Commands, most: int) -> None:
    if not report.fixes:
        return
    page.whole()
    more = (
        f" ({most} of {len(report.fixes):,}; all: {commands.everything('victim')})"
        if len(report.fixes) > most
        else ""
    )
    page.whole(("Fix these first", "bold"), (more, "dim"))
    if note := words.search_note(report):
        page.paragraph(note, "dim")
    for number, fix in enumerate(words.fixes(report)[:most], 1):
        fix_block(page, report, fix, f"{number:>2}  ")


def fix_block(page: Page, report: Report, fix: Fix, lead: str) -> None:
    page.line(
        (lead, "bold"),
        (words.place(fix.at), "bold cyan"),
        f" in {fix.at.function}",
        right=(words.saving(report, fix), "green"),
    )
    if fix.at.source:
        page.line(INDENT, (words.source(fix.at), "italic"))
    page.line(INDENT, words.argument(fix.call, fix.site, page.width - len(INDENT)))
    page.paragraph(words.remedy(fix.site, fix.advice), "yellow", INDENT)
