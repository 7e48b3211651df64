"""Answerers write a cited answer from passages."""
