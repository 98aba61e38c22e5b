"""Learning from a codebook, from any labels, and from the texts that have none."""
