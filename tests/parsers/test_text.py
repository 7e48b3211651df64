import pytest

from kbbench.model.formats import File
from kbbench.parsers.text import Text

POLICY = "Café policy\n \n\nThe allowance is €45 a day — don’t exceed it.  \nZürich is <special>.\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_paragraphs_however_the_file_was_saved(encoding, ending):
    document = Text().read(File("policy.txt", "text", POLICY.replace("\n", ending).encode(encoding)))
    assert [block.text for block in document.blocks] == [
        "Café policy",
        "The allowance is €45 a day — don’t exceed it.\nZürich is <special>.",
    ]
