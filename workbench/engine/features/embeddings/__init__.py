"""Pretrained encoders: finding their files, running them and caching their vectors."""
