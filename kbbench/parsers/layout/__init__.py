"""The default PDF parser."""

from kbbench.parsers.layout.parser import LayoutParser

__all__ = ["LayoutParser"]
