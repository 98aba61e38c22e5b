"""Keeping the user's work: saving, autosaves and asking before closing."""
