"""Whole jobs that the window, the command line and the Python API share."""
