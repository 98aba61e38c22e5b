"""What the window knows: the application state, background jobs, the project store and settings."""
