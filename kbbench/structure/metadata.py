"""Title, author, date and language. What a file declares is believed only where it is plausible."""

import re
from collections.abc import Sequence
from datetime import datetime
from itertools import islice

from kbbench.model.document import Block, Document
from kbbench.structure.numbering import read_number
from kbbench.structure.outline import CONTENTS_TITLE
from kbbench.structure.pieces import page_of
from kbbench.structure.typography import LARGER, PROSE_CHARACTERS, Typography
from kbbench.structure.wording import is_wordy, squash

OPENING_BLOCKS = 60
"""How far into a document its title, author and date may be printed."""
LONGEST_TITLE = 250
LANGUAGE_SAMPLE = 1500
SHORTEST_SAMPLE = 40
"""Characters. The language of less is a guess."""

_JUNK = re.compile(
    r"(?i)^(?:microsoft (?:word|powerpoint|excel)|powerpoint presentation|untitled|unknown|no title|title$|document\d*$"
    r"|slide \d|presentation\d*$|print$|layout \d|admin(?:istrator)?$|user\d*$|owner$|author$|anonymous$|unspecified$)"
    r"|\.(?:docx?|pdf|pptx?|xlsx?|rtf|txt|tex|dvi|indd|qxd|qxp|fm|ps|eps|html?|odt|md)$|^\S*[_\\]\S*$"
)
_BYLINE = re.compile(r"(?:By|Authors?:|(?:Written|Prepared) by:?)\s+([^\W\d_][^:_/]{3,100})")
_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}\.?"
_DAY = r"\d{1,2}(?:st|nd|rd|th)?"
_DATE = re.compile(
    r"(?i)\(?(?:(?:effective |publication |issue )?dated?(?: as of)?|effective|published|issued|(?:last )?(?:updated|revised))?:?\s*"
    rf"(\d{{4}}-\d\d-\d\d|{_MONTH} {_DAY},? \d{{4}}|{_DAY} {_MONTH},? \d{{4}})[).]?"
)


def find_title(blocks: Sequence[Block], typography: Typography, declared: str) -> int | None:
    """The position of the block that is the document's title: the one in the largest type, ahead of the text."""
    first = next((page_of(block) for block in blocks if block.kind != "furniture" and block.text), None)
    opening: list[tuple[int, Block]] = []
    for position, block in enumerate(islice(blocks, OPENING_BLOCKS)):
        if page_of(block) == first and block.kind in ("paragraph", "heading") and is_wordy(block.text):
            opening.append((position, block))
    titles = [(position, block) for position, block in opening if len(block.text) <= LONGEST_TITLE]
    if not titles:
        return None
    if first is None:
        position, block = opening[0]
        tops = sum(other.kind == "heading" and (other.level or 1) <= (block.level or 1) for other in blocks)
        return position if block.kind == "heading" and tops == 1 else None
    position, block = max(titles, key=lambda entry: typography.size(entry[1].style) if entry[1].style else 0)
    if block.style and block.style.size > typography.body.size * LARGER:
        return position if _could_be_title(block.text) else None
    named = next((position for position, block in titles if squash(block.text) == squash(declared)), None)
    if named is not None:
        return named
    # In a typed contract the title is the first line to stand out at all.
    for position, block in opening:
        if len(block.text) >= PROSE_CHARACTERS:
            break
        look = typography.look(block)
        if (look.bold + look.capitals + look.centred >= 2 or block.kind == "heading") and _could_be_title(block.text):
            return position
    return None


def _could_be_title(text: str) -> bool:
    number = read_number(text)
    return (number is None or number.scheme in ("A", "I")) and not CONTENTS_TITLE.fullmatch(squash(text))


def read_metadata(document: Document, printed_title: str) -> dict[str, str]:
    """The fields `title`, `author`, `date` and `language`, each empty where the document does not say."""
    opening = [block.text for block in islice(document.blocks, OPENING_BLOCKS) if page_of(block) in (None, 1, 2)]
    lines = [text for text in opening if len(text) < PROSE_CHARACTERS]
    byline = next((match[1] for line in lines[:10] if (match := _BYLINE.fullmatch(line)) and match[1].istitle()), "")
    if not document.pages:
        title, author, date = document.title or printed_title, document.author or byline, document.date
    else:
        title = _title(document.title.strip(), printed_title, squash(" ".join(opening)[:20_000]))
        author = byline or ("" if _JUNK.search(document.author.strip()) else document.author.strip())
        date = _printed_date(lines) or document.date
    return {"title": " ".join(title.split()), "author": author, "date": date, "language": _language(document)}


def _title(declared: str, printed: str, opening: str) -> str:
    """Templates pass their titles on, so a declared one counts only if the opening pages have its words."""
    words = [squash(word) for word in declared.split()]
    if _JUNK.search(declared) or not is_wordy(declared) or 5 * sum(word in opening for word in words) < 4 * len(words):
        return printed
    return printed if squash(declared) in squash(printed) else declared


def _printed_date(lines: Sequence[str]) -> str:
    """A date that has a line to itself. One inside a sentence is the date of something else."""
    from dateutil import parser

    for match in filter(None, map(_DATE.fullmatch, lines)):
        try:
            return parser.parse(match[1], default=datetime.min).date().isoformat()
        except parser.ParserError:
            continue
    return ""


def _language(document: Document) -> str:
    """Read from text taken throughout, since a PDF's declared language is often only its editor's default."""
    if document.language and not document.pages:
        return document.language
    texts = [block.text for block in document.blocks if block.kind in ("paragraph", "list_item", "heading")]
    texts = [text for text in texts if len(text) >= PROSE_CHARACTERS] or texts
    sample = " ".join(text[:300] for text in texts[:: len(texts) // 8 or 1])[:LANGUAGE_SAMPLE]
    if len(sample.encode()) < SHORTEST_SAMPLE or not is_wordy(sample):
        return document.language
    import py3langid

    code: str = py3langid.classify(sample)[0]
    return code if len(code) == 2 else document.language
