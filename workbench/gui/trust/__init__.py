"""The parts of the Errors, Try it and Compare tabs."""
