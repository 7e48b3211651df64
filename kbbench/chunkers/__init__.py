"""Chunkers cut a document into what is indexed and what is delivered."""
