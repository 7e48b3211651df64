"""What runs inside a worker. It imports little, so that workers start quickly."""

from hashlib import sha256

from kbbench.errors import KbbenchError, ParseError
from kbbench.model.formats import File
from kbbench.parsers.base import Parser
from kbbench.store import derived_from


def parse_to_json(parser: Parser, file: File) -> bytes:
    try:
        with derived_from(sha256(file.data).hexdigest()):
            return parser.read(file).model_dump_json(exclude_defaults=True).encode()
    except KbbenchError:
        raise
    except Exception as error:
        raise ParseError(f"{file.name}: the parser '{parser.name}' failed: {type(error).__name__}: {error}") from None
