"""Taggers, which label all the tokens of a sentence together."""
