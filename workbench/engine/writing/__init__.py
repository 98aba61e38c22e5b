"""How bytes reach the disk: whole or not at all, as tables, strict JSON or archives."""
