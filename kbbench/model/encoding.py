"""From a text file's bytes to its characters."""


def to_text(data: bytes, *, html: bool = False) -> str:
    """By a byte order mark, else as UTF-8, else as an HTML page declares, else as Windows-1252."""
    from bs4.dammit import EncodingDetector, UnicodeDammit

    declared = EncodingDetector.find_declared_encoding(data, is_html=True) if html else None
    return (
        UnicodeDammit(
            data,
            user_encodings=["utf-8", declared or "windows-1252", "windows-1252"],
            # Pages that declare Latin-1 mean Windows-1252, and browsers read them so.
            exclude_encodings=["iso-8859-1", "latin1"],
        ).unicode_markup
        or ""
    )
