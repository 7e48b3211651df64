"""The command line: arguments and printing only. Each module here adds its commands to `main`.

Commands import the rest of kbbench inside their bodies, so that `--help` is instant.
"""

import pkgutil
from importlib import import_module

from kbbench.cli.group import main

for _module in pkgutil.iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")

__all__ = ["main"]
