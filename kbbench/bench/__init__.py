"""Data sets, metrics, statistics, experiments and their reports."""
