"""This package writes blocks for a terminal, as Markdown, and as HTML."""
