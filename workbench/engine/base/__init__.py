"""What every other folder builds on: errors, progress, options, registries and paths."""
