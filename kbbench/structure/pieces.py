"""Cutting and joining blocks so that every character keeps its page."""

from kbbench.model.document import Block


def cut(block: Block, start: int, end: int) -> Block:
    """The characters `start` to `end` as a block of their own, without the space around them."""
    text = block.text[start:end]
    start += len(text) - len(text.lstrip())
    text = text.strip()
    locators = tuple(
        locator.model_copy(update={"offset": max(0, locator.offset - start)})
        for locator in block.locate(start, start + len(text))
    )
    style = block.style and block.style.model_copy(update={"lead": max(0, block.style.lead - start)})
    return block.model_copy(update={"text": text, "locators": locators, "style": style})


def join(first: Block, second: Block, between: str = " ", drop: int = 0) -> Block:
    """One block of two, without the last `drop` characters of the first."""
    opening = first.text[: len(first.text) - drop] + between
    moved = (locator.model_copy(update={"offset": locator.offset + len(opening)}) for locator in second.locators)
    style = first.style
    if style and second.style:
        style = style.model_copy(update={"lines": style.lines + second.style.lines})
    update = {"text": opening + second.text, "locators": (*first.locators, *moved), "style": style}
    return first.model_copy(update=update)


def page_of(block: Block) -> int | None:
    """The page on which a block begins."""
    return block.locators[0].page if block.locators else None
