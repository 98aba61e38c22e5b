"""Corpora with a label on each token: in columns, in lists, or as spans of a text."""
