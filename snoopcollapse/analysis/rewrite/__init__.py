"""This package has Julia source as syntax trees, and the changes that can be made to it."""
