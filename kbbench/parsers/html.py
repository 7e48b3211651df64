"""Web pages."""

from kbbench.model.document import Document
from kbbench.model.formats import File
from kbbench.parsers.base import Parser


class Html(Parser):
    """A page's main content, with its headings, anchors, lists, code, callouts and tables."""

    name = "html"
    formats = ("html",)
    libraries = ("lxml", "trafilatura")

    main_content: bool = True
    """Leave out the site around the content: navigation, banners, sidebars and footers."""

    def parse(self, file: File) -> Document:
        from kbbench.parsers.markup.blocks import read_blocks
        from kbbench.parsers.markup.content import main_blocks
        from kbbench.parsers.markup.metadata import page_metadata
        from kbbench.parsers.markup.tree import decode, parse_html, remove_unseen

        root = parse_html(decode(file.data, html=True))
        metadata = page_metadata(root)
        remove_unseen(root)
        blocks = main_blocks(root) if self.main_content else [block for block, _ in read_blocks(root)]
        heading = next((block.text for block in blocks if block.level == 1), "")
        # The title element usually adds the site's name to the heading.
        if not metadata["title"] or (heading and metadata["title"].startswith(heading)):
            metadata["title"] = heading
        return Document.model_validate({"blocks": blocks, **metadata})
