"""Dialogs: opening, mending and splitting a corpus, and the manual."""
