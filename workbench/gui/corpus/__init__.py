"""The widgets and dialogs for opening, reading and mending a corpus."""
