"""Title, author, date and language. What a file declares is believed only where it is plausible."""

import re
from collections.abc import Sequence
from itertools import chain, islice, takewhile

from kbbench.model.document import Block, Document
from kbbench.structure.numbering import ATTACHMENT_RANK, heading_number
from kbbench.structure.outline import CONTENTS_TITLE, LONGEST_TITLE, TEXT_KINDS
from kbbench.structure.pieces import page_of
from kbbench.structure.typography import LARGER, PROSE_CHARACTERS, Typography, is_prose
from kbbench.structure.wording import ends_sentence, is_title_case, is_wordy, without_rules
from kbbench.text.squashing import squash

OPENING_BLOCKS = 60
"""How far into a document its title, author and date may be printed."""
TITLE_WITHIN = 12
"""Blocks of text. Further down a cover are addresses and the labels of a form."""
LANGUAGE_SAMPLE = 1500
SHORTEST_SAMPLE = 40
"""Characters. The language of less is a guess."""
FEWEST_WORDS = 50
ENGLISH_SHARE = 0.15
"""The words below make up about a quarter of English prose, so a text that is mostly in another language has fewer."""
FOREIGN_LETTERS = 0.005
"""More letters outside ASCII than names account for."""

_ENGLISH = frozenset(
    "the of and to that with for by which this these from are be been or our any its not has have were shall such "  # noqa: SIM905
    "other their it at you".split()
)
_JUNK = re.compile(
    r"(?i)^(?:microsoft (?:word|powerpoint|excel)|powerpoint presentation|untitled|unknown|no title|title$|document\d*$"
    r"|slide \d|presentation\d*$|print$|layout \d|admin(?:istrator)?$|user\d*$|owner$|author$|anonymous$|unspecified$)"
    r"|\.(?:docx?|pdf|pptx?|xlsx?|rtf|txt|tex|dvi|indd|qxd|qxp|fm|ps|eps|html?|odt|md)$|^\S*[_\\]\S*$"
)
# Stamps and letterheads, which are often set as large as the title.
_STAMP = re.compile(
    r"(?i)(?:execution (?:copy|version)|conformed copy|(?:strictly )?confidential(?: treatment.*)?|draft"
    r"|(?:in the )?(?:united states|u\.s\.) .{0,40}(?:commission|court|department|office)(?: washington.*)?"
    r"|for immediate release|(?:news|press) release)\W*$|arxiv:|\[?\*|\[.?\]"
)
_FIRST_SECTION = re.compile(rf"{CONTENTS_TITLE.pattern}|abstract|introduction|recitals?|witnesseth")
_BYLINE = re.compile(r"(?:By|Authors?:|(?:Written|Prepared) by:?)\s+([^\W\d_][^:_/]{3,100})")
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")
_COMPANY = re.compile(r"(?i)(?:inc|corp|corporation|llc|ltd|limited|plc|gmbh)\.?$")
_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}\.?"
_DAY = r"\d{1,2}(?:st|nd|rd|th)?"
_DATE = re.compile(
    r"(?i)\(?(?:(?:effective |publication |issue )?dated?(?: as of)?"
    r"|effective|published|issued|(?:last )?(?:updated|revised))?:?\s*"
    rf"(\d{{4}}-\d\d-\d\d|{_MONTH} {_DAY},? \d{{4}}|{_DAY} {_MONTH},? \d{{4}})[).]?"
)


def find_title(blocks: Sequence[Block], typography: Typography, declared: str) -> int | None:
    """The position of the block that is the document's title: the one in the largest type, ahead of the text."""
    first = next((page_of(block) for block in blocks if block.kind != "furniture" and block.text), None)
    opening = [
        (position, block)
        for position, block in enumerate(islice(blocks, OPENING_BLOCKS))
        if page_of(block) == first and block.kind in (*TEXT_KINDS, "formula") and is_wordy(block.text)
    ]
    if first is None:
        if not opening or (block := opening[0][1]).kind != "heading":
            return None
        tops = sum(other.kind == "heading" and (other.level or 1) <= (block.level or 1) for other in blocks)
        return opening[0][0] if tops == 1 else None
    opening = list(takewhile(lambda entry: not _opens_section(entry[1].text), opening))
    titles = {
        position: typography.look(block) for position, block in opening[:TITLE_WITHIN] if _could_be_title(block.text)
    }
    largest = max(((look.size, look.bold) for look in titles.values()), default=(0, False))
    if largest[0] > typography.body.size * LARGER:
        position, *rivals = (position for position, look in titles.items() if (look.size, look.bold) == largest)
        # A cover with several lines in its largest type, and no text between them, does not say which is the title.
        if not rivals or any(_is_content(block) for block in blocks[position : rivals[0]]):
            return position
        titles = {}
    named = (position for position, block in opening if squash(block.text) == squash(declared))
    # In a typed contract the title is the first line to stand out at all.
    standing_out = (
        position
        for position, look in titles.items()
        if (look.bold + look.capitals + look.centred + look.underlined >= 2 or blocks[position].kind == "heading")
        and position <= opening[: TITLE_WITHIN // 2][-1][0]
        and (look.centred or not any(map(is_prose, blocks[:position])))
    )
    echoed = (position for position in titles if _is_echoed(blocks[position], blocks[position + 1 : position + 2]))
    # The parties' names often stand above it.
    return next(chain(named, echoed, sorted(standing_out, key=lambda p: bool(_COMPANY.search(blocks[p].text)))), None)


def _is_echoed(line: Block, following: Sequence[Block]) -> bool:
    """As `Supply Agreement` is by `This Supply Agreement is made ...`."""
    echo = f"this{squash(line.text)}"
    return " " in line.text and any(squash(block.text[:LONGEST_TITLE]).startswith(echo) for block in following)


def _is_content(block: Block) -> bool:
    return block.kind in ("list_item", "code", "table") or is_prose(block) or ends_sentence(block.text)


def _opens_section(text: str) -> bool:
    number = heading_number(text)
    is_numbered = number is not None and number.scheme not in ("A", "I") and number.rank != ATTACHMENT_RANK
    return (is_numbered and len(text) > 8) or _FIRST_SECTION.fullmatch(squash(text[:40])) is not None


def _could_be_title(text: str) -> bool:
    number = heading_number(text)
    if len(text) > LONGEST_TITLE or (number and number.scheme not in ("A", "I")) or _STAMP.match(text):
        return False
    return is_title_case(text) or not (
        text.endswith((".", "。", ":")) or (text.isupper() and len(text) > PROSE_CHARACTERS)
    )


def read_metadata(document: Document, printed_title: str) -> dict[str, str]:
    """The fields `title`, `author`, `date` and `language`, each empty where the document does not say."""
    opening = [block.text for block in islice(document.blocks, OPENING_BLOCKS) if page_of(block) in (None, 1, 2)]
    lines = [text for text in opening if len(text) < PROSE_CHARACTERS]
    byline = next((match[1] for line in lines[:10] if (match := _BYLINE.fullmatch(line)) and match[1].istitle()), "")
    if not document.pages:
        title, author, date = document.title or printed_title, document.author or byline, document.date
    else:
        printed = squash(" ".join(opening)[:20_000])
        title = _title(document.title.strip(), printed_title, printed)
        author = byline or _author(document.author.strip(), printed)
        # A file's date is often only the day on which it was printed or saved again.
        years = _YEAR.findall(" ".join(opening))
        date = _printed_date(lines) or (document.date if document.date[:4] in years else "")
    return {"title": without_rules(title), "author": author, "date": date, "language": _language(document)}


def _title(declared: str, printed: str, opening: str) -> str:
    """Templates pass their titles on, so a declared one counts only if the opening pages have its words."""
    words = [squash(word) for word in declared.split()]
    if _JUNK.search(declared) or not is_wordy(declared) or 5 * sum(word in opening for word in words) < 4 * len(words):
        return printed
    return printed if squash(declared) in squash(printed) else declared


def _author(declared: str, opening: str) -> str:
    """One word that the pages do not have is the name of an account or a computer."""
    return declared if not _JUNK.search(declared) and (" " in declared or squash(declared) in opening) else ""


def _printed_date(lines: Sequence[str]) -> str:
    """A date that has a line to itself. One inside a sentence is the date of something else."""
    from dateutil import parser

    for match in filter(None, map(_DATE.fullmatch, lines)):
        try:
            return str(parser.parse(match[1]).date())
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
    # The model takes as long to load as a hundred pages take to parse.
    if _is_plainly_english(sample):
        return "en"
    import py3langid

    code: str = py3langid.classify(sample)[0]
    return code if len(code) == 2 else document.language


def _is_plainly_english(sample: str) -> bool:
    words = [word for word in sample.lower().split() if word[0].isalpha()]
    foreign = sum(map(str.isalpha, sample)) - sum(map(str.isalpha, sample.encode("ascii", "ignore").decode()))
    if len(words) < FEWEST_WORDS or foreign > FOREIGN_LETTERS * len(sample):
        return False
    return sum(word in _ENGLISH for word in words) >= ENGLISH_SHARE * len(words)
