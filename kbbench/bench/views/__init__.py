"""How results show themselves in a notebook, a report and a terminal."""
