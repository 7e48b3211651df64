"""What holds for each built-in PDF parser, whatever the file."""

import io
import json
import random
import subprocess
import sys

import pytest
from PIL import Image
from pypdf import PdfReader
from pypdf.constants import UserAccessPermissions
from pypdf.generic import ArrayObject, BooleanObject, DictionaryObject, NameObject

from kbbench.errors import ParseError
from kbbench.model.document import Bookmark
from tests.support.pdfs import HARBOUR, ORCHARD, Pdf, body, edited, read

SOUND = Pdf().prose(72, 200, HARBOUR).page().prose(72, 200, ORCHARD).data()
each_parser = pytest.mark.parametrize("parser", ["layout", "liteparse", "pypdf"])


def locked(user):
    def encrypt(writer):
        writer.encrypt(user, "owner", permissions_flag=UserAccessPermissions.PRINT, algorithm="AES-256")

    return edited(SOUND, encrypt)


@each_parser
@pytest.mark.parametrize(
    ("data", "cause"),
    [
        pytest.param(b"", "empty", id="empty"),
        pytest.param(b"<html>Sign in to download</html>", "not a PDF", id="misnamed"),
        pytest.param(SOUND[:300], "truncated", id="truncated"),
        pytest.param(b"%PDF-1.7\n" + bytes(range(256)) + b"\n%%EOF", "corrupt", id="corrupt"),
        pytest.param(locked("secret"), "password", id="locked"),
        pytest.param(Pdf().page().data(), "no text", id="blank"),
    ],
)
def test_bad_input_names_the_file_and_the_cause(parser, data, cause):
    with pytest.raises(ParseError, match=rf"sample\.pdf: .*{cause}"):
        read(data, parser)


@each_parser
def test_passwords(parser):
    assert body(read(locked(""), parser)) == body(read(locked("secret"), parser, "secret")) == body(read(SOUND, parser))
    with pytest.raises(ParseError, match="password is wrong"):
        read(locked("secret"), parser, "guess")


@each_parser
def test_a_needless_password_does_no_harm(parser):
    assert body(read(SOUND, parser, "secret")) == body(read(locked(""), parser, "secret")) == body(read(SOUND, parser))


@each_parser
def test_too_many_pages_are_refused(parser, monkeypatch):
    monkeypatch.setattr("kbbench.pdf_file.MAX_PAGES", 1)
    with pytest.raises(ParseError, match="2 pages, over the limit of 1"):
        read(SOUND, parser)


@each_parser
def test_every_page_has_its_number_and_status(parser):
    pdf = Pdf().page().picture(Image.radial_gradient("L")).page().prose(72, 200, HARBOUR)
    document = read(pdf, parser, **({"ocr": False} if parser == "layout" else {}))
    assert [(page.number, page.status) for page in document.pages] == [(1, "blank"), (2, "unread"), (3, "text")]
    assert document.blocks[-1].pages == [3]


def numbered(pages):
    pdf = Pdf()
    for number in range(1, pages + 1):
        pdf.text(72, 200, f"Entry {number} of the log").page()
    return pdf.data()


@pytest.mark.parametrize("parser", ["liteparse", "pypdf"])
def test_page_1001_is_read(parser):
    last = read(numbered(1001), parser).blocks[-1]
    assert (last.text.strip(), last.pages) == ("Entry 1001 of the log", [1001])


MEASURE = """
import json, sys
from kbbench.model.formats import File
from kbbench.parsers.layout import LayoutParser
blocks = LayoutParser().read(File("log.pdf", "pdf", sys.stdin.buffer.read())).blocks
peak = [line for line in open("/proc/self/status") if line.startswith("VmHWM")][0]
print(json.dumps([[block.text for block in blocks], int(peak.split()[1]) // 1024]))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads peak memory from /proc")
def test_three_thousand_pages_are_all_read_in_little_memory():
    done = subprocess.run([sys.executable, "-c", MEASURE], input=numbered(3000), capture_output=True, check=True)
    texts, megabytes = json.loads(done.stdout)
    assert texts == [f"Entry {number} of the log" for number in range(1, 3001)]
    assert megabytes < 250


def test_a_damaged_page_is_flagged_and_the_rest_are_read():
    data = Pdf().text(72, 200, "First").page().text(72, 200, "Second").data()
    second = PdfReader(io.BytesIO(data)).pages[1].indirect_reference.idnum
    document = read(data.replace(f" {second} 0 R ]".encode(), b" 0 0 R ]"))
    assert ([page.status for page in document.pages], body(document)) == (["text", "unread"], ["First"])


def test_a_page_whose_content_is_lost_is_not_called_blank():
    def spoil(writer):
        writer.pages[1]["/Contents"].get_object()._data = b"\x00\x01 not what its filter expects" * 9

    assert [page.status for page in read(edited(SOUND, spoil)).pages] == ["text", "unread"]


@pytest.mark.parametrize("seed", range(25))
def test_random_damage_gives_a_document_or_a_parse_error(seed):
    rng, data = random.Random(seed), bytearray(Pdf(pageCompression=0).prose(72, 200, HARBOUR, 30).data())
    for _ in range(12):
        data[rng.randrange(len(data))] = rng.choice(b"0123456789 -.()[]/<>")
    try:
        assert read(bytes(data), ocr=False).model_dump_json()
    except ParseError as error:
        assert str(error).startswith("sample.pdf: ")


def test_an_xfa_form_is_refused_rather_than_read_as_its_notice():
    def make_dynamic(writer):
        writer.root_object[NameObject("/AcroForm")] = DictionaryObject({NameObject("/XFA"): ArrayObject()})
        writer.root_object[NameObject("/NeedsRendering")] = BooleanObject(True)

    with pytest.raises(ParseError, match="XFA form"):
        read(edited(Pdf().text(72, 200, "Please wait...").data(), make_dynamic))


def test_pypdf_gives_exactly_its_librarys_text():
    assert body(read(SOUND, "pypdf")) == [page.extract_text() for page in PdfReader(io.BytesIO(SOUND)).pages]


@pytest.mark.parametrize("parser", ["layout", "liteparse"])
def test_what_the_file_declares_is_kept(parser):
    def declare(writer):
        writer.add_metadata({"/Title": "Coast guide", "/Author": "Example Port", "/CreationDate": "D:20240503120000Z"})
        writer.add_outline_item("Orchard", 1, writer.add_outline_item("Harbour", 0))
        writer.set_page_label(0, 1, style="/r", start=3)

    document = read(edited(SOUND, declare), parser)
    assert (document.title, document.author, document.date) == ("Coast guide", "Example Port", "2024-05-03")
    assert document.bookmarks == (
        Bookmark(title="Harbour", level=1, page=1),
        Bookmark(title="Orchard", level=2, page=2),
    )
    assert [page.label for page in document.pages] == ["iii", "iv"]
