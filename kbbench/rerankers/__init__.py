"""Rerankers reorder the best chunks by reading each with the question."""
