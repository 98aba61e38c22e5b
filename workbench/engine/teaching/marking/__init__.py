"""The rules by which a class's hand-ins are marked."""
