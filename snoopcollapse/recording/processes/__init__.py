"""Starting processes, following what they do, and ending them."""
