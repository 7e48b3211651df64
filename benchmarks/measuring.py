"""Measuring one piece of work in a process of its own, and printing the figures."""

import threading
from collections.abc import Callable, Mapping
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple, TypeVar

import psutil

T = TypeVar("T")

MEGABYTE = 10**6
SAMPLE_SECONDS = 0.05


class Peak(NamedTuple):
    resident: int
    private: int
    """Less the pages of mapped files, which the system takes back when it needs them. Only Linux tells them apart."""


def in_fresh_process(work: Callable[..., T], *arguments: object) -> tuple[T, Peak]:
    """The result, and the most memory that the process held."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(_watched, work, *arguments).result()


def _watched(work: Callable[..., T], *arguments: object) -> tuple[T, Peak]:
    process, done, samples = psutil.Process(), threading.Event(), []

    def watch() -> None:
        while not done.wait(SAMPLE_SECONDS):
            samples.append(process.memory_info())

    threading.Thread(target=watch, daemon=True).start()
    result = work(*arguments)
    done.set()
    samples.append(process.memory_info())
    return result, Peak(
        max(each.rss for each in samples), max(each.rss - getattr(each, "shared", 0) for each in samples)
    )


def disk_bytes(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def print_table(columns: Mapping[str, Mapping[str, float]]) -> None:
    """As Markdown."""
    print(f"\n| | {' | '.join(columns)} |\n|---|{'---|' * len(columns)}")
    for label in next(iter(columns.values())):
        cells = (f"{column[label]:,.{0 if column[label] > 100 else 1}f}" for column in columns.values())
        print(f"| {label} | {' | '.join(cells)} |", flush=True)
