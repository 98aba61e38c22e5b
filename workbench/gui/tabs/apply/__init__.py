"""The Apply workspace."""
