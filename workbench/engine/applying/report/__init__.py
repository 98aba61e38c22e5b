"""The report on a batch, for a reader who will not open Workbench."""
