"""Sources list documents and fetch their bytes."""
