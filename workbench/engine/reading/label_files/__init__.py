"""Labels that are kept in another file than their texts."""
