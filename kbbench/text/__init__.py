"""Rules about plain text that several layers share."""
