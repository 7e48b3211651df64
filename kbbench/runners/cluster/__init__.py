"""What the runner `ray` does once it is connected."""
