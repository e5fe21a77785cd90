"""Where the seconds of a run go, and what gives them back."""
