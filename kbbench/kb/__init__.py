"""The knowledge base: sync, catalog, access and search."""
