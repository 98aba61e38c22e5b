"""Parts that show a run, and that several tabs share."""
