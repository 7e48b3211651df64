"""Hydrators turn ranked chunks into the passages that are delivered."""
