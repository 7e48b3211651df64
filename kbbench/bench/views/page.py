"""A page that stands alone: it has no script, and asks nothing of any host."""

from markupsafe import Markup

from kbbench.display.markup import html

_STYLE = """
body { margin: 0 auto; max-width: 64rem; padding: 2.5rem 1.25rem 5rem; color: #1a202c; background: #fff;
       font: 15px/1.55 system-ui, -apple-system, "Segoe UI", Roboto, sans-serif }
h1 { font-size: 1.9em; letter-spacing: -.02em; margin: 0 0 .5em }
h2 { font-size: 1.25em; margin: 2.2em 0 .4em; padding-top: .9em; border-top: 1px solid #e2e8f0 }
table { border-collapse: collapse; font-size: .93em; font-variant-numeric: tabular-nums; min-width: 60% }
th { color: #4a5568; font-weight: 600; font-size: .92em;
     border-bottom: 2px solid #cbd5e0; vertical-align: bottom !important }
td { border-bottom: 1px solid #edf2f7 }
code, pre { font: .9em ui-monospace, Menlo, Consolas, monospace; background: #f7fafc; border-radius: 3px }
code { padding: .1em .3em }
pre { padding: .7em; overflow-x: auto }
img { max-width: 100% }
summary { cursor: pointer }
.anchor-link, .prompt { display: none }
"""


def page(title: str, body: str) -> str:
    """`body` is HTML."""
    return html(
        '<!doctype html><html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        '<meta http-equiv="Content-Security-Policy" content="{}">'
        "<title>{}</title><style>{}</style></head><body>{}</body></html>",
        "default-src 'none'; img-src data:; style-src 'unsafe-inline'",
        title,
        Markup(_STYLE),
        Markup(body),
    )
