"""Why a model answers as it does: its weights, and the evidence in one document."""
