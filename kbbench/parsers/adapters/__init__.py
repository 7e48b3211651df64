"""From other libraries' output to blocks and pages."""
