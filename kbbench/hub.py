"""Models' files, from a local folder or the Hugging Face hub."""

from functools import cache
from pathlib import Path

from kbbench.errors import KbbenchError
from kbbench.model.value import digest

CONFIGURATION = ("*.json", "*.txt", "*.model", "*.jinja")


@cache
def model_folder(model: str, *weights: str) -> Path:
    """A folder with a model's configuration, its tokenizer and the named files. Once cached, it opens no connection.

    For a model from the hub, the folder's name is the model's revision.
    """
    if Path(model).is_dir():
        return Path(model)
    from huggingface_hub import snapshot_download

    patterns = [*CONFIGURATION, *weights]
    try:
        folder = Path(snapshot_download(model, allow_patterns=patterns, local_files_only=True))
        if all(any(folder.glob(name)) for name in ("config.json", *weights)):
            return folder
    except (OSError, ValueError):
        pass  # Not cached yet; the download reports any real fault.
    try:
        return Path(snapshot_download(model, allow_patterns=patterns))
    except (OSError, ValueError) as error:
        raise KbbenchError(f"The model '{model}' could not be loaded: {error}") from error


def revision(model: str, *weights: str) -> str:
    """For a cache key: the hub's revision, or a folder's file stamps, since a model may be trained again in place."""
    folder = model_folder(model, *weights)
    if not Path(model).is_dir():
        return folder.name
    return digest([(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in sorted(folder.rglob("*"))])
