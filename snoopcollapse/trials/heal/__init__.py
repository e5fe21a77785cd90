"""`heal`: writing and timing a startup package."""

from snoopcollapse import moved

moved.forward(__name__, "trials.heal.job")
