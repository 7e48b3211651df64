"""From a text file's bytes to its characters."""


def to_text(data: bytes, *, html: bool = False, declared: str | None = None) -> str:
    """By a byte order mark, else as UTF-8, else as a server or an HTML page declares, else as Windows-1252."""
    from bs4.dammit import EncodingDetector, UnicodeDammit

    if html and not declared:
        declared = EncodingDetector.find_declared_encoding(data, is_html=True)
    return (
        UnicodeDammit(
            data,
            user_encodings=["utf-8", declared or "windows-1252", "windows-1252"],
            # Pages that declare Latin-1 mean Windows-1252, and browsers read them so.
            exclude_encodings=["iso-8859-1", "latin1"],
        ).unicode_markup
        or ""
    )
