"""The parts of the Playground tab."""
