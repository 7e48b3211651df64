"""The gate, which holds a run to a baseline."""
