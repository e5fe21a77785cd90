"""What the user asked `fix` to do."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class FixChoices:
    # Run the package's own tests on the patch, and drop the edits that break them.
    test: bool
    # The patch is to be written into the package. The result then says if there is a reason not to.
    apply: bool
    # Make only the edits that are proved to keep behaviour.
    only_proved: bool
    # A script may run again, so that the edits can be ranked by its seconds.
    rerun: bool
