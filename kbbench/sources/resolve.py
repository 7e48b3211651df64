"""From what a user types to a source."""

from pathlib import Path
from typing import Any

from kbbench.errors import ConfigError
from kbbench.sources.base import Source
from kbbench.sources.manifest import DOCS, dataset_source, is_dataset, listing_file, read_documents

PATH_OPTIONS = ("path", "root")


def as_source(value: Source | str | Path, **options: Any) -> Source:
    """The source that a folder, data set, file, URL or YAML file of one source's options stands for.

    `options` replace the source's own; one that is None is not given.
    """
    given = {key: option for key, option in options.items() if option is not None}
    if isinstance(value, Source):
        return Source.build(value.model_dump() | given) if given else value
    text = str(value)
    if text.lower().startswith(("http://", "https://")):
        return Source.build({"use": "web", "url": text, **given})
    if "://" not in text and text.lower().endswith((".yaml", ".yml")):
        return _from_file(Path(text).expanduser(), given)
    folder = Path(text).expanduser()
    if folder.name == DOCS and folder.is_symlink():
        folder = folder.parent  # A folder source follows the link, away from the access lists that lie beside it.
    if text and is_dataset(folder):
        return as_source(dataset_source(folder, read_documents(folder / DOCS, listing_file(folder))), **given)
    return Source.build({"use": "folder", "path": text, **given})


def _from_file(file: Path, given: dict[str, Any]) -> Source:
    from kbbench.yaml_file import read_yaml

    spec = read_yaml(file)
    for key in PATH_OPTIONS:
        # A path means the same wherever the command is run from.
        if isinstance(path := spec.get(key), str) and path and "://" not in path:
            spec[key] = str(file.parent / Path(path).expanduser())
    try:
        return Source.build(spec | given)
    except ConfigError as error:
        raise ConfigError(f"{file}: {error}") from None
