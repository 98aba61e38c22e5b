"""Corpora: what they hold, how they are read, mended and split."""
