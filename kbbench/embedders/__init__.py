"""Embedders turn strings into unit vectors."""
