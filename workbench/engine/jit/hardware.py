"""The sizes, in float32 values, that tables of weights are laid out for."""

VECTOR_WIDTH = 8
CACHE_LINE = 16
