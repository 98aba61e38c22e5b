"""Compiled kernels: declaring them, caching them, and the sparse loops that they share."""
