"""A recipe tried on a corpus: fitting, scoring, and the project that keeps the runs."""
