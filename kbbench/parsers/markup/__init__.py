"""From marked-up text to blocks: what the HTML, Markdown and Unstructured parsers share."""
