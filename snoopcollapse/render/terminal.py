"""The report on one screen: the headline, the plan, and the largest groups."""

from snoopcollapse.analysis.model import Family, Group, Report, Site
from snoopcollapse.analysis.report.families import members, rows
from snoopcollapse.analysis.trees.fold import Branch, Call, Folder
from snoopcollapse.render import plan_words, sections, time_words, words
from snoopcollapse.render.outline import Shown, outline
from snoopcollapse.render.page import Page
from snoopcollapse.render.reader import SCREEN, Commands, Reader
from snoopcollapse.render.writers.terminal import INDENT, write
from snoopcollapse.text import plural

_BRIEF_GROUPS = 4
# The lines that the plan leaves for the groups.
_FOR_GROUPS = 16


def render(page: Page, report: Report, commands: Commands, everything: bool = False) -> None:
    is_script = report.breakdown is not None and report.breakdown.script is not None
    in_full = everything or not is_script or time_words.is_invalidation(report)
    blocks = sections.of_report(report, Reader("terminal", commands, everything), in_full)
    write(page, blocks, last_line=None if everything else SCREEN - _FOR_GROUPS)
    if in_full:
        _groups(page, report, commands, everything)
    elif report.groups:
        page.whole((f"{INDENT}… the plan and the groups: {commands.everything()}", "dim"))


def _groups(page: Page, report: Report, commands: Commands, everything: bool) -> None:
    if len(report.groups) > 1:
        page.whole()
        page.line((plan_words.WHERE, "bold"), (f"  {plan_words.OVERLAP}", "dim"))
    listed: list[Family | Group] = [*report.groups] if everything else rows(report)
    folder = Folder(report)
    room, shown = SCREEN - 1, 0  # the last line counts the rows that do not fit
    for row in listed:
        block = page.blank()
        if shown or len(report.groups) == 1:
            block.whole()
        if isinstance(row, Family):
            _family_block(block, report, row, commands)
        else:
            group_block(
                block,
                report,
                row,
                commands,
                12 if everything or len(listed) <= 2 else 3 if shown else 5,
                folder,
            )
        reserved = min(len(listed) - shown - 1, _BRIEF_GROUPS)
        if not everything and len(page.lines) + len(block.lines) + reserved + bool(reserved) > room:
            break
        page.lines += block.lines
        shown += 1
    rest = listed[shown:]
    if rest and shown:
        page.whole()
    while rest and len(page.lines) < room:
        group_title(page, report, rest.pop(0))
    if shown < len(listed):
        count = sum(len(row.groups) if isinstance(row, Family) else 1 for row in rest)
        more = f"{plural(count, 'more group')} of at most {rest[0].lost:,} each" if rest else "their trees"
        page.whole((f"{INDENT}… {more}: {commands.everything()}", "dim"))


def _family_block(page: Page, report: Report, family: Family, commands: Commands) -> None:
    group_title(page, report, family)
    groups = members(report, family)
    purpose = ", on purpose" if all(group.on_purpose for group in groups) else ""
    page.line(
        INDENT,
        (
            f"One loop or macro defines the methods behind {plan_words.group_numbers(report, family)}{purpose}",
            "yellow",
        ),
    )
    page.whole((f"{INDENT}   … each of them: {commands.family(family)}", "dim"))


def group_title(page: Page, report: Report, group: Group | Family) -> None:
    count = words.lost(report, group.lost)
    if isinstance(group, Family):
        number, where = group.id, f"{group.at.file}:{group.at.line}"
    else:
        number, where = str(group.rank), words.cause_place(report, group)
    if len(group.title) + len(where) + len(count) + 8 > page.width:
        where = where.rpartition("/")[2]
    page.line(
        (f"{number:>2}  ", "bold"),
        (group.title, "bold magenta"),
        (f"  {where}", "dim"),
        right=(count, "bold red"),
    )


def group_block(
    page: Page, report: Report, group: Group, commands: Commands, nodes: int, folder: Folder | None = None
) -> None:
    group_title(page, report, group)
    verdict, notes = words.blame(report, group), " · ".join(words.notes(report, group))
    together = " · ".join(filter(None, [verdict, notes]))
    for text in [together] if len(together) + len(INDENT) <= page.width else [verdict, notes]:
        if text:
            page.line(INDENT, (text, "yellow"))
    top, hidden = outline((folder or Folder(report)).fold(group), nodes)
    _tree(page, report, top, INDENT, {})
    unseen = [f"{hidden:,} more invalidated"] if hidden else []
    if (count := len(group.causes) + len(group.also_matching)) > 1:
        unseen.append(f"all {plural(count, 'method')}")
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
