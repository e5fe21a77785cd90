"""The browser's application, with the groups or the plan above, and the details of the chosen row below."""

import subprocess
from collections.abc import Iterator
from typing import ClassVar

from textual.app import App, ComposeResult, SuspendNotSupported
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.widgets import Footer, Input, Static, Tree
from textual.widgets.tree import TreeNode

from snoopcollapse.analysis.model import Family, Group, Place, Report, Step
from snoopcollapse.analysis.names import definition_place
from snoopcollapse.analysis.report import families, search
from snoopcollapse.analysis.trees.rows import Row
from snoopcollapse.errors import InputError
from snoopcollapse.explore import editor
from snoopcollapse.explore.browser import Browser, Entry, ancestors, drawn
from snoopcollapse.render import markdown, outline, row_lines, showing, words
from snoopcollapse.render.blocks import Block, Items, Line, Paragraph
from snoopcollapse.render.blocks import Tree as TreeBlock
from snoopcollapse.render.medium import MARKDOWN
from snoopcollapse.render.reader import Reader
from snoopcollapse.render.sections import groups, plan
from snoopcollapse.text import inert


class Explorer(App[None]):
    CSS = """
    Browser { height: 3fr; overflow-x: hidden; }
    #about { height: 2fr; border-top: solid $primary; }
    #headline { height: 1; }
    Input { display: none; }
    """
    ENABLE_COMMAND_PALETTE = False
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("slash", "search", "Find"),
        Binding("n", "next_match", "Next", show=False),
        Binding("e", "edit", "Edit"),
        Binding("p", "switch", "Plan"),
        Binding("s", "cross", "Step/tree"),
        Binding("escape", "go_back", "Back", show=False),
        Binding("c", "copy", "Copy"),
        Binding("q", "quit", "Quit"),
    ]

    def __init__(self, report: Report) -> None:
        super().__init__()
        self.report = report
        self.groups = Browser(report, families.rows(report), "groups")
        self.steps = Browser(report, report.plan, "steps")
        self.shown = self.groups
        # This has the row that each jump came from.
        self.trail: list[tuple[Browser, TreeNode[Entry]]] = []
        self.query_text, self.matches = "", iter(search.matches(report, ""))

    def compose(self) -> ComposeResult:
        yield Static(drawn([Line([words.headline(self.report)], role="strong")], 1000), id="headline")
        yield self.groups
        yield self.steps
        with VerticalScroll(id="about"):
            yield Static(id="details")
        yield Input(placeholder="A function, a package, a type or a file", compact=True)
        yield Footer(compact=True)

    def on_mount(self) -> None:
        self._show(self.groups)

    def _show(self, browser: Browser) -> None:
        self.shown = browser
        self.groups.display, self.steps.display = browser is self.groups, browser is self.steps
        browser.focus()
        browser.cursor_line = max(browser.cursor_line, 0)
        self.call_after_refresh(self._describe)

    @property
    def entry(self) -> Entry | None:
        return self.shown.cursor_node.data if self.shown.cursor_node else None

    def _tell(self, text: str) -> None:
        self.notify(inert(text), markup=False)

    def _details(self, entry: Entry, width: int) -> Iterator[Block]:
        if isinstance(entry, Row):
            lines = [*row_lines.notes(self.report, entry), *row_lines.details(self.report, entry, width)]
            yield TreeBlock(lines, [])
        elif isinstance(entry, Step):
            yield Items([plan.step_item(entry)], entry.number)
        else:
            methods = groups.method_lines(self.report, families.groups_of(self.report, entry), None, width)
            yield from (Paragraph(groups.facts(self.report, entry), "advice"), TreeBlock([*methods], []))

    def _describe(self) -> None:
        width, entry = self.size.width - 2, self.entry
        blocks = [Paragraph("There is nothing here.")] if entry is None else self._details(entry, width)
        self.query_one("#details", Static).update(drawn(blocks, width))
        self.query_one("#about").scroll_home(animate=False)

    def on_tree_node_highlighted(self, _: Tree.NodeHighlighted[Entry]) -> None:
        self._describe()

    def _jump(self, browser: Browser, entry: Family | Group | Step, instances: set[int]) -> None:
        if self.shown.cursor_node:
            self.trail.append((self.shown, self.shown.cursor_node))
        self._show(browser)
        node = browser.node_of(entry)
        browser.go_to(node, search.way_to(browser.fill(node), instances) if instances else ())

    def action_switch(self) -> None:
        self._show(self.steps if self.shown is self.groups else self.groups)

    def action_go_back(self) -> None:
        if (field := self.query_one(Input)).display:
            field.display = False
            self.shown.focus()
        elif self.trail:
            browser, node = self.trail.pop()
            self._show(browser)
            browser.go_to(node)

    def action_cross(self) -> None:
        """Jump from a step to the tree that has its code, or from a tree to the first step that saves some of it."""
        if (node := self.shown.cursor_node) is None:
            return
        top = [*ancestors(node)][-1].data
        own = set(node.data.instances if isinstance(node.data, Row) else ())
        if isinstance(top, Step) and top.groups:
            self._jump(self.groups, search.holder_of(self.report, top), own or set(top.saved))
        elif isinstance(top, Family | Group) and (step := search.step_for(self.report, top, own)):
            self._jump(self.steps, step, set())
        else:
            self._tell("No step of the plan saves this code.")

    def action_search(self) -> None:
        field = self.query_one(Input)
        field.display, field.value = True, ""
        field.focus()

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self.action_go_back()
        self.query_text, self.matches = event.value, search.matches(self.report, event.value)
        self.action_next_match()

    def action_next_match(self) -> None:
        if found := next(self.matches, None):
            self._jump(self.groups, *found)
        else:
            self._tell(f"Nothing more has {self.query_text}. n begins again.")
            self.matches = search.matches(self.report, self.query_text)

    def _place(self, entry: Entry | None) -> Place | None:
        if isinstance(entry, Row):
            return entry.lines[0].at if entry.lines else None
        if isinstance(entry, Group):
            return definition_place(self.report.causes[entry.causes[0]]) if entry.causes else None
        return entry.at if entry else None

    def action_edit(self) -> None:
        if (at := self._place(self.entry)) is None or not at.file or at.line <= 0:
            self._tell("This row has no line.")
            return
        try:
            command = editor.command(editor.file_of(self.report, at), at.line)
            with self.suspend():
                subprocess.run(command, check=False)
        except InputError as error:
            self._tell(f"{error.message} {error.hint}")
        except (OSError, SuspendNotSupported) as error:
            self._tell(f"The editor did not start: {error}")

    def action_copy(self) -> None:
        """Copy the chosen row as Markdown, with what is unfolded under it.

        A group or a step is copied as `show` prints it.
        """
        if (node := self.shown.cursor_node) is None or (entry := node.data) is None:
            return
        visible = [node]
        for each in visible:  # grows as it is read
            visible += each.children if each.is_expanded else ()
        chosen: outline.Chosen = {}
        for each in visible:
            above = each.parent.data if each.parent and each is not node else None
            if isinstance(each.data, Row):
                chosen[each.data] = above if isinstance(above, Row) else None
        blocks: list[Block]
        if isinstance(entry, Row):
            blocks = [TreeBlock([], outline.nodes(self.report, chosen, 100))]
        else:
            blocks = showing.one(self.report, entry, Reader(MARKDOWN, width=100))
        self.copy_to_clipboard(markdown.document(blocks))
        self._tell("Copied as Markdown.")
