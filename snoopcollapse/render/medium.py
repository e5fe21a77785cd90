"""What each format can do, and how much it has room for. A section asks that, and never which format it is in."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Medium:
    # Whether details can be folded away. There is then room for everything.
    can_fold: bool = False
    # Whether it scrolls away, so that an item gets one line where it can, and a command leads to the rest.
    is_compact: bool = False
    # Whether the whole report is in the same document, so that one part can link to another.
    has_links: bool = False
    # Whether it is posted for others to read, as a pull request's text or comment.
    is_posted: bool = False
    # The most characters in a line of a tree.
    widest_tree: int = 160
    # How many rows of the time's breakdown are shown at each depth, or None for all.
    time_rows: tuple[int, ...] | None = None
    # How many of the groups that cost a workload most are listed.
    costliest_groups: int = 10
    # How many warnings are shown, or None for all.
    most_warnings: int | None = None
    # How many lines each change of a diff shows at the least. It shows up to ten that are the package's own.
    fewest_findings: int = 3


TERMINAL = Medium(is_compact=True, time_rows=(15, 3, 1), costliest_groups=2)
# In Markdown each group says what it costs a workload, so they need no list.
MARKDOWN = Medium(
    is_posted=True,
    widest_tree=100,
    time_rows=(30, 3, 3),
    costliest_groups=0,
    most_warnings=8,
    fewest_findings=10,
)
NOTEBOOK = Medium(can_fold=True)
PAGE = Medium(can_fold=True, has_links=True, fewest_findings=1)
