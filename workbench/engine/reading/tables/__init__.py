"""From rows and columns to a corpus, for every format that is a table."""
