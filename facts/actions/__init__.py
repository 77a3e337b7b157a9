"""A fact's own verbs, with a file for each."""
