"""Text as templates read it: tokens, word forms, string tables and syntax."""
