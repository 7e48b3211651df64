"""Grouping a run of items under a size limit, so that an edit moves only the boundaries near it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from zlib import crc32

import numpy as np

STRETCH = 4
"""An edit moves boundaries within a stretch of at most this many groups' worth of text."""
WEAK_CUT_COST = 0.5
"""What the weakest boundary costs against the strongest, where a group of its own costs 1."""


@dataclass(frozen=True)
class Item:
    size: int
    strength: float
    """How good a place the start of this item is for a boundary, from 0 to 1."""
    text: str


def pack(items: Sequence[Item], limit: int) -> list[range]:
    """Consecutive groups, none above the limit unless it is a single item.

    Filling groups from the start would let one added sentence shift every later boundary. So the run is first divided
    at anchors, chosen by strength and then by a hash of the text there, and only each short stretch is balanced.
    """
    ends = list(accumulate((item.size for item in items), initial=0))
    if ends[-1] <= limit:
        return [range(len(items))] if items else []
    edges = np.array(ends)
    # The hash is far smaller than any difference in strength, so it only breaks ties.
    priority = np.array([item.strength + crc32(item.text.encode(errors="replace")) / 2**42 for item in items])
    cuts, stretches = {0, len(items)}, [(0, len(items))]
    while stretches:
        start, stop = stretches.pop()
        first = max(start + 1, int(np.searchsorted(edges, ends[start] + limit * 0.7)))
        last = min(stop, int(np.searchsorted(edges, ends[stop] - limit * 0.7, side="right")))
        if ends[stop] - ends[start] <= STRETCH * limit or first >= last:
            cuts.update(_balanced(items, ends, start, stop, limit))
        else:
            best = np.flatnonzero(priority[first:last] == priority[first:last].max())
            anchor = first + int(best[len(best) // 2])
            cuts.add(anchor)
            stretches += [(start, anchor), (anchor, stop)]
    return [range(start, stop) for start, stop in pairwise(sorted(cuts))]


def _balanced(items: Sequence[Item], ends: Sequence[int], start: int, stop: int, limit: int) -> list[int]:
    """The cuts that give few groups of even size, at strong boundaries."""
    cost, previous = {start: 0.0}, {}
    for end in range(start + 1, stop + 1):
        for begin in range(end - 1, start - 1, -1):
            size = ends[end] - ends[begin]
            if size > limit and begin < end - 1:
                break
            total = cost[begin] + 1 + (1 - min(1, size / limit)) ** 2 + WEAK_CUT_COST * (1 - items[begin].strength)
            if end not in cost or total < cost[end]:
                cost[end], previous[end] = total, begin
    cuts = [stop]
    while cuts[-1] != start:
        cuts.append(previous[cuts[-1]])
    return cuts
