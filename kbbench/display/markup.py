"""HTML in which text from documents stays text. Styles are inline, since JupyterLab drops a saved notebook's own."""

from base64 import b64encode
from collections.abc import Iterable
from dataclasses import dataclass

from markupsafe import Markup

from kbbench.text.printing import printable

BLUE, ORANGE, GREEN, RED, MUTED = "#2b6cb0", "#dd6b20", "#2f855a", "#c53030", "#718096"


@dataclass(frozen=True)
class View:
    """Something to look at, which shows itself in a notebook and prints itself in a terminal."""

    html: str
    text: str = ""

    def __repr__(self) -> str:
        return printable(self.text)

    def _repr_html_(self) -> str:
        return shield(self.html)


def html(template: str, *values: object) -> Markup:
    """The template with its values escaped, unless they are HTML made here."""
    return Markup(template).format(*values)


def join(parts: Iterable[str]) -> Markup:
    return Markup("").join(parts)


def shield(content: str) -> str:
    """Keeps MathJax from setting the text between two amounts in dollars as a formula."""
    return f'<div class="tex2jax_ignore mathjax_ignore">{content}</div>'


def note(text: str) -> Markup:
    return html('<p style="color:{};font-size:.9em;margin:.4em 0 .8em">{}</p>', MUTED, text) if text else Markup()


def picture(data: bytes, media_type: str, description: str) -> Markup:
    template = '<img alt="{}" style="max-width:100%" src="data:{};base64,{}">'
    return html(template, description, media_type, b64encode(data).decode())
