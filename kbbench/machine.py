"""What this machine has to compute with."""

import shutil
from functools import cache


@cache
def cores() -> int:
    """The cores that this process may use, within any container's quota."""
    from loky import cpu_count

    return int(cpu_count())


@cache
def has_gpu() -> bool:
    # Importing torch takes seconds, so it is asked only where a driver is installed.
    if shutil.which("nvidia-smi") is None:
        return False
    import torch

    return torch.cuda.is_available()
