"""Models' files, from a local folder or the Hugging Face hub."""

from pathlib import Path

from kbbench.errors import KbbenchError


def model_file(model: str, name: str) -> Path | None:
    """One file of a model, or None if the model has no such file. Once it is cached, no connection is opened."""
    if Path(model).is_dir():
        path = Path(model) / name
        return path if path.is_file() else None
    from huggingface_hub import errors, hf_hub_download, try_to_load_from_cache

    try:
        cached = try_to_load_from_cache(model, name)
        if cached is not None:
            # Any value but a path is the hub's note that the file is known not to exist.
            return Path(cached) if isinstance(cached, str) else None
        return Path(hf_hub_download(model, name))
    except errors.RemoteEntryNotFoundError:
        return None
    except (OSError, ValueError) as error:
        raise KbbenchError(f"The model '{model}' could not be loaded: {error}") from error


def required_file(model: str, name: str) -> Path:
    path = model_file(model, name)
    if path is None:
        raise KbbenchError(f"The model '{model}' has no {name}.")
    return path
