"""From scores to a decision: paired statistics, the held-out split and the verdict."""
