"""Running an experiment, and keeping what it gives."""
