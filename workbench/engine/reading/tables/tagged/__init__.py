"""Tables whose labels belong to tokens, and not to whole texts."""
