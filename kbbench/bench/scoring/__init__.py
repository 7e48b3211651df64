"""Scoring one question: what was found, and why the rest was not."""
