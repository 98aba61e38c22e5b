"""A recipe, the model that it gives, how that model decides, and its file."""
