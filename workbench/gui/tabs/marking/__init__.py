"""The Marking tab."""
