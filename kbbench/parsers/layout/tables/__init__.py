"""Finds the tables on one page: first those drawn as a grid, then those held together by white space."""

from collections.abc import Sequence

from kbbench.model.document import Block
from kbbench.parsers.layout.geometry import Fill, Rule, Run
from kbbench.parsers.layout.tables.ruled import ruled_tables
from kbbench.parsers.layout.tables.ruling import Ruling
from kbbench.parsers.layout.tables.unruled import unruled_tables

__all__ = ["find_tables"]


def find_tables(
    runs: Sequence[Run], rules: Sequence[Rule], fills: Sequence[Fill]
) -> list[tuple[Block, frozenset[int]]]:
    """Each table, with the positions of the runs that it is made of."""
    ruling = Ruling.of(rules, fills)
    tables = list(ruled_tables(runs, ruling))
    taken = {run for table in tables for run in table.runs}
    tables += unruled_tables([run for run in runs if run not in taken], ruling)
    positions = {run: i for i, run in enumerate(runs)} if tables else {}
    return [(table.block(), frozenset(positions[run] for run in table.runs)) for table in tables]
