"""A gate's result for a terminal, a pull request and a CI server."""

import re
from collections.abc import Iterable, Sequence
from xml.etree.ElementTree import Element, SubElement, tostring

from kbbench.bench.gate.rules import GateResult
from kbbench.display.table import Table
from kbbench.text.printing import printable, shorten

MAX_LOSSES = 50
"""GitHub refuses a comment over 65,536 characters."""
_CHECK_COLUMNS, _LOSS_COLUMNS = ("result", "variant", "check", "detail"), ("variant", "id", "question", "cause")


def as_text(result: GateResult) -> str:
    parts = [repr(Table(_CHECK_COLUMNS, _checks(result)))]
    if result.losses:
        parts.append(f"{_losses_title(result)}\n{Table(_LOSS_COLUMNS, _losses(result, 70))!r}")
    return printable("\n\n".join(filter(None, [*parts, *result.notes, result.headline])))


def as_markdown(result: GateResult) -> str:
    parts = [f"### kbbench gate: {result.status}", _literal(result.obstacle) if result.obstacle else result.headline]
    if result.checks:
        parts.append(_markdown_table(_CHECK_COLUMNS, _checks(result)))
    if result.losses:
        parts += [f"**{_losses_title(result)}**", _markdown_table(_LOSS_COLUMNS, _losses(result, 200))]
    return "\n\n".join([*parts, *map(_literal, result.notes)]) + "\n"


def as_junit(result: GateResult) -> bytes:
    failures, errors = sum(not check.passed for check in result.checks), int(bool(result.obstacle))
    counts = {"tests": str(len(result.checks) + errors), "failures": str(failures), "errors": str(errors)}
    suites = Element("testsuites", counts)
    suite = SubElement(suites, "testsuite", counts, name="kbbench gate")
    if result.obstacle:
        case = SubElement(suite, "testcase", classname="kbbench", name="comparable")
        SubElement(case, "error", message=printable(result.headline))
    for check in result.checks:
        case = SubElement(suite, "testcase", classname=f"kbbench.{printable(check.variant)}", name=check.name)
        if not check.passed:
            lost = (
                f"{each.id} ({each.cause}): {each.question}" for each in result.losses if each.variant == check.variant
            )
            SubElement(case, "failure", message=printable(check.detail)).text = printable("\n".join(lost))
    return bytes(tostring(suites, "utf-8", xml_declaration=True))


def _checks(result: GateResult) -> list[list[str]]:
    checks = sorted(result.checks, key=lambda check: check.passed)
    return [["pass" if each.passed else "FAIL", each.variant, each.name, shorten(each.detail, 300)] for each in checks]


def _losses(result: GateResult, width: int) -> list[list[str]]:
    losses = sorted(result.losses, key=lambda loss: not loss.lost)[:MAX_LOSSES]
    return [[loss.variant, loss.id, shorten(loss.question, width), loss.cause] for loss in losses]


def _losses_title(result: GateResult) -> str:
    lost = sum(loss.lost for loss in result.losses)
    shown = f" (the first {MAX_LOSSES} are shown)" if len(result.losses) > MAX_LOSSES else ""
    return f"Questions lost: {lost}. Scoring lower: {len(result.losses) - lost}{shown}."


def _markdown_table(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [columns, ["---"] * len(columns), *([_literal(cell).replace("|", r"\|") for cell in row] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _literal(text: str) -> str:
    """Text that could be markup, a link or a mention goes in a code span, where GitHub reads none of them."""
    text = printable(" ".join(text.split()))
    if not re.search(r"[\\`*\[\]<>&#$~]|(?<!\w)[_@]|@\w+\.|:\S|www\.", text):
        return text
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}"
