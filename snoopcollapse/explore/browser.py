"""The widget with the rows. It makes the children of a row only when that is unfolded."""

from collections.abc import Iterable, Iterator, Sequence
from typing import ClassVar

from rich.text import Text
from textual.binding import Binding, BindingType
from textual.widgets import Tree
from textual.widgets.tree import TreeNode

from snoopcollapse.analysis.model import Family, Group, Report, Step
from snoopcollapse.analysis.report.families import groups_of
from snoopcollapse.analysis.trees.rows import Row, Trees
from snoopcollapse.render import row_lines
from snoopcollapse.render.blocks import Block, Line, Span
from snoopcollapse.render.page import Page
from snoopcollapse.render.sections import groups, plan
from snoopcollapse.render.writers.terminal import write

Entry = Family | Group | Step | Row


def drawn(blocks: Iterable[Block], width: int) -> Text:
    write(page := Page(max(width, 30)), [*blocks])
    return Text("\n").join(Text.assemble(*line) for line in page.lines)


def ancestors(node: TreeNode[Entry]) -> Iterator[TreeNode[Entry]]:
    """Yield the node itself, and then each one above it, up to a group or a step."""
    while node.parent:
        yield node
        node = node.parent


class Browser(Tree[Entry]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("right,l", "unfold", "Unfold", key_display="→"),
        Binding("left,h", "fold", "Fold", key_display="←"),
        Binding("enter", "follow", "Go to the first call in a package", show=False),
        Binding("j", "cursor_down", show=False),
        Binding("k", "cursor_up", show=False),
    ]

    def __init__(self, report: Report, entries: Sequence[Family | Group | Step], id: str) -> None:
        super().__init__("", id=id)
        self.report, self.entries, self.trees = report, entries, Trees(report)
        self.show_root, self.guide_depth = False, 2

    def on_mount(self) -> None:
        for entry in self.entries:
            self.root.add(self._label(entry, 0), entry)

    def on_resize(self) -> None:
        pending = [(node, 0) for node in self.root.children]
        for node, depth in pending:  # grows as it is read
            if node.data is not None:
                node.set_label(self._label(node.data, depth))
            pending += [(child, depth + 1) for child in node.children]

    def _label(self, entry: Entry, depth: int) -> Text:
        # The guides, the arrow and the scroll bar take the rest.
        is_leaf = isinstance(entry, Row) and not entry.children
        width = (self.app.size.width or 80) - self.guide_depth * depth - (2 if is_leaf else 4)
        if isinstance(entry, Row):
            return drawn([row_lines.head(self.report, entry, width)], width)
        if isinstance(entry, Step):
            head = plan.brief_item(entry).head
            return drawn([Line([Span(f"{entry.number:>2}  ", "strong"), *head.parts], head.right)], width)
        return drawn([groups.title(self.report, entry, width)], width)

    def fill(self, node: TreeNode[Entry]) -> list[Row]:
        """Add the node's children, if it has none yet, and return their rows."""
        if (entry := node.data) is not None and not node.children:
            trees = Trees(self.report, set(entry.saved)) if isinstance(entry, Step) else self.trees
            depth = len([*ancestors(node)])
            for row in entry.children if isinstance(entry, Row) else trees.of(groups_of(self.report, entry)):
                node.add(self._label(row, depth), row, allow_expand=bool(row.children))
        return [child.data for child in node.children if isinstance(child.data, Row)]

    def on_tree_node_expanded(self, event: Tree.NodeExpanded[Entry]) -> None:
        self.fill(event.node)

    def go_to(self, node: TreeNode[Entry], way: Iterable[Row] = ()) -> None:
        """Unfold from a node along some rows, and put the cursor on the last."""
        for row in way:
            self.fill(node)
            node = next(child for child in node.children if child.data is row)
        for above in [*ancestors(node)][1:]:
            above.expand()
        self.call_after_refresh(self.move_cursor, node)

    def node_of(self, entry: Family | Group | Step) -> TreeNode[Entry]:
        return next(node for node in self.root.children if node.data is entry)

    def action_unfold(self) -> None:
        if (node := self.cursor_node) and (rows := self.fill(node)):
            self.go_to(node, rows[:1])

    def action_fold(self) -> None:
        if (node := self.cursor_node) and node.is_expanded:
            node.collapse()
        elif node and node.parent and not node.parent.is_root:
            self.move_cursor(node.parent)

    def action_follow(self) -> None:
        if (node := self.cursor_node) and (rows := self.fill(node)):
            own = node.data.way_to_a_package() if isinstance(node.data, Row) else []
            self.go_to(node, own or [rows[0], *rows[0].way_to_a_package()])
