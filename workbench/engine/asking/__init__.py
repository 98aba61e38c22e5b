"""Asking a language model on a server for labels. Only `client.py` reaches the network."""
