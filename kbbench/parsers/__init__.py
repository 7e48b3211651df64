"""Parsers turn a file into flat blocks."""
