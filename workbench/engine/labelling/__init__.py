"""From no labels to a model: what to label next, rules, themes, and an honest estimate."""
