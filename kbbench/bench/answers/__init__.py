"""Judging answers: faithfulness beside correctness, citations and abstention."""
