"""The window. Widgets show one `AppState` and send it changes; they hold no experiment state."""
