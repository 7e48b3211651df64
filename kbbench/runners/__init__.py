"""Runners decide where parsing and embedding happen."""
