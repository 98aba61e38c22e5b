"""Figures as files, and the report."""
