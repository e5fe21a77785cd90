"""`fix`: editing scratch copies of a package, and keeping the edits that help."""

from snoopcollapse import moved

moved.forward(__name__, "trials.fix.job")
