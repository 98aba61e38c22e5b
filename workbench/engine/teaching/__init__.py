"""Lessons, the playground, and homework."""
