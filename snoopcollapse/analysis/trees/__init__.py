"""This package walks and folds the trees of callers, which hold the first path to each invalidation."""
