"""`heal`: writing and timing a startup package."""
