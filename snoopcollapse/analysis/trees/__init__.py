"""Walking and folding the trees of callers, which hold the first path to each invalidation."""
