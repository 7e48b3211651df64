"""Retrievers rank chunks for a question."""
