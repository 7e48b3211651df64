import json

import pytest
from click.testing import CliRunner
from pypdf.generic import ArrayObject, ByteStringObject, DictionaryObject, NameObject, NumberObject

from kbbench.cli import main
from tests.support.pdfs import HARBOUR, Pdf, edited


@pytest.fixture
def guide(tmp_path):
    path = tmp_path / "guide.pdf"
    path.write_bytes(Pdf().text(72, 170, "1 Harbour", "Helvetica-Bold", 16).prose(72, 200, HARBOUR).data())
    return path


def parse(*arguments):
    return CliRunner().invoke(main, ["parse", *map(str, arguments)])


def test_json_has_pages_and_blocks_under_their_headings(guide):
    document = json.loads(parse(guide, "--json").stdout)
    block = document["blocks"][-1]
    assert (block["text"], block["pages"], block["section_path"]) == (HARBOUR, [1], ["1 Harbour"])
    assert document["pages"][0]["status"] == "text"


def test_text_is_markdown(guide):
    assert parse(guide).stdout == f"# 1 Harbour\n\n{HARBOUR}\n\n"


def test_another_parser_can_be_named(guide):
    assert json.loads(parse(guide, "--parser", "pypdf", "--json").stdout)["parser"].startswith("pypdf")
    assert "Did you mean 'pypdf'" in parse(guide, "--parser", "pypfd").stderr


def test_a_locked_file_asks_for_its_password(guide):
    guide.write_bytes(edited(guide.read_bytes(), lambda writer: writer.encrypt("secret")))
    refused = parse(guide)
    assert refused.exit_code == 2
    assert "guide.pdf: it is locked with a password" in refused.stderr
    assert HARBOUR in parse(guide, "--password", "secret").stdout


def test_a_documents_words_and_name_cannot_steer_the_terminal(tmp_path):
    (tmp_path / "note.txt").write_text("Before \x1b]0;title\x07 after")
    (tmp_path / "\x1b]0;title\x07.txt").touch()
    assert parse(tmp_path / "note.txt").stdout.strip() == "Before \ufffd]0;title\ufffd after"
    assert "\ufffd]0;title\ufffd.txt" in parse(tmp_path / "\x1b]0;title\x07.txt").stderr


def test_a_page_label_that_cannot_be_decoded_loses_no_page(guide):
    def mislabel(writer):
        label = DictionaryObject({NameObject("/P"): ByteStringObject(b"\xfe\xff\xd8\x00\x00A")})
        labels = DictionaryObject({NameObject("/Nums"): ArrayObject([NumberObject(0), label])})
        writer.root_object[NameObject("/PageLabels")] = labels

    guide.write_bytes(edited(guide.read_bytes(), mislabel))
    assert json.loads(parse(guide, "--parser", "pypdf", "--json").stdout)["pages"][0]["status"] == "text"
