"""The configs, notebooks and demo data set that ship with kbbench."""

from pathlib import Path
from typing import Literal


def shipped(name: Literal["configs", "notebooks", "datasets"]) -> Path:
    """Inside the package when it came from a wheel, and beside it in a checkout."""
    package = Path(__file__).parent
    return package / "shipped" / name if (package / "shipped").is_dir() else package.parent / name
