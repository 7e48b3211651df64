"""What every parser does."""

from abc import abstractmethod
from typing import ClassVar

from kbbench.errors import ParseError
from kbbench.model.document import Document
from kbbench.model.formats import File
from kbbench.stage import Stage

DEFAULT_READERS = {"pdf": "layout", "html": "html", "markdown": "markdown", "text": "text", "docx": "docling"}


class Parser(Stage):
    kind = "parser"
    formats: ClassVar[tuple[str, ...]] = ("pdf",)
    """What it reads itself. A file of another format goes to that format's default reader."""

    @abstractmethod
    def parse(self, file: File) -> Document:
        """Flat blocks in reading order, and every page with its status. Raises `ParseError` with the cause."""

    def reader(self, file_type: str) -> "Parser":
        """The parser that reads files of one format in a pipeline whose parser is this one."""
        return self if file_type in self.formats else Parser.build(DEFAULT_READERS[file_type])

    def read(self, file: File) -> Document:
        """Parse a file of any format. An error names the file, and a document with no text is an error."""
        reader = self.reader(file.type)
        versions = " ".join(f"{library} {version}" for library, version in reader.versions().items())
        try:
            if not file.data:
                raise ParseError("the file is empty")
            document = reader.parse(file)
            if not any(block.text.strip() or block.description for block in document.blocks):
                raise ParseError(f"the parser '{reader.name}' found no text in it")
        except ParseError as error:
            raise ParseError(f"{file.name}: {error}") from error
        return document.model_copy(update={"parser": f"{reader.name} ({versions})" if versions else reader.name})
