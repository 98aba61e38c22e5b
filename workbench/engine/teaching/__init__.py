"""Lessons and the playground."""
