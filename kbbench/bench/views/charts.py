"""The charts of a report."""

import io
from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any, ParamSpec

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from kbbench.bench.decision.verdict import COSTS, objection
from kbbench.bench.scoring.causes import Cause
from kbbench.bench.scoring.metrics import BUDGETS, COVERAGE, DEPTH
from kbbench.display.markup import BLUE, GREEN, MUTED, ORANGE, RED, View, note, picture

if TYPE_CHECKING:
    from kbbench.bench.report import Report

Options = ParamSpec("Options")

WIDTH = 9.5
INK, FAINT = "#2d3748", "#cbd5e0"
SERIES = (BLUE, ORANGE, GREEN, "#805ad5", "#b83280")
"""The best variants get these colours, the baseline black, and any others a faint line."""
CAUSE_COLOURS = dict(
    zip(Cause, ("#4a5568", "#9b2c2c", "#e0687a", "#805ad5", "#1a202c", ORANGE, "#ecc94b", "#63b3ed"), strict=True)
)
_PALE = (Cause.RANKED_LOW, Cause.BUDGET)
_STYLE: dict[Any, object] = {
    "axes.axisbelow": True,
    "axes.edgecolor": FAINT,
    "axes.labelcolor": INK,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 11,
    "axes.titleweight": "bold",
    "figure.constrained_layout.use": True,
    "figure.constrained_layout.wspace": 0.06,
    "figure.facecolor": "white",
    "font.sans-serif": ["DejaVu Sans", "Arial", "Helvetica"],
    "font.size": 9.5,
    "grid.color": "#edf2f7",
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "kbbench",
    "text.color": INK,
    "text.parse_math": False,
    "xtick.color": FAINT,
    "xtick.labelcolor": INK,
    "ytick.color": FAINT,
    "ytick.labelcolor": INK,
}


def chart(draw: Callable[Options, Figure | str]) -> Callable[Options, View]:
    """A drawing function's figure as a picture, or the reason that it gives for having none."""

    @wraps(draw)
    def drawn(*args: Options.args, **kwargs: Options.kwargs) -> View:
        with rc_context(_STYLE):
            figure = draw(*args, **kwargs)
            if isinstance(figure, str):
                return View(note(figure), figure)
            image = io.BytesIO()
            figure.savefig(image, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
        titles = "; ".join(axes.get_title("left") for axes in figure.axes)
        return View(picture(image.getvalue(), "image/svg+xml", titles), f"[chart: {titles}]")

    return drawn


@chart
def recall(report: "Report") -> Figure | str:
    if not report.variants:
        return "No variant ran."
    figure = Figure(figsize=(WIDTH, 3.7))
    by_rank, by_size = figure.subplots(1, 2, sharey=True)
    measure = "coverage" if report.metric == COVERAGE else "recall"
    colours, ranks = _colours(report), range(1, DEPTH + 1)
    for name, evaluation in report.variants.items():
        metrics, shown = evaluation.metrics, name in colours
        style = {"color": colours.get(name, FAINT), "marker": "o" * shown, "markersize": 3.5, "zorder": 2 + shown}
        style["linestyle"] = "--" if name == report.baseline else "-"
        by_rank.plot(ranks, [metrics[f"recall@{k}"] for k in ranks], label=name if shown else None, **style)
        by_size.plot(BUDGETS, [metrics[f"{measure}@{budget}t"] for budget in BUDGETS], **style)
    by_rank.set(title="Recall against passages", xlabel="passages (k)", xticks=ranks, ylim=(0, 1.02))
    by_size.set(title=f"{measure.capitalize()} against tokens delivered", xlabel="tokens", xticks=BUDGETS)
    for axes in (by_rank, by_size):
        axes.grid(axis="y")
    figure.legend(loc="outside lower center", ncols=3)
    return figure


@chart
def differences(report: "Report", metric: str) -> Figure | str:
    gaps = dict(sorted(report.compare(metric).items(), key=lambda item: -item[1].difference))
    if not gaps:
        return "There is no second variant to compare."
    figure, axes = _rows(list(gaps), 1.0)
    for row, gap in enumerate(gaps.values()):
        colour = MUTED if not gap.significant else GREEN if gap.difference > 0 else RED
        axes.plot([gap.low, gap.high], [row, row], color=colour, linewidth=2.5, alpha=0.45, solid_capstyle="round")
        axes.plot(gap.difference, row, "o", color=colour)
        axes.annotate(f"{gap.difference:+.2f}", (gap.difference, row), (0, 6), textcoords="offset points", ha="center")
    axes.axvline(0, color=INK, linewidth=0.8)
    axes.grid(axis="x")
    axes.set(title=f"{metric} minus that of {report.baseline}", xlabel="difference, with its 95% interval")
    return figure


@chart
def funnel(report: "Report") -> Figure | str:
    names = [name for name in report.ranked if name in report.variants]
    if not names:
        return "No variant ran."
    figure, axes = _rows(names, 1.3)
    total = report.variants[names[0]].metrics["questions_scored"]
    causes = [report.variants[name].causes for name in names]
    parts = [("found", [total - each.total() for each in causes], GREEN, "white")] + [
        (cause.value, [each[cause] for each in causes], CAUSE_COLOURS[cause], INK if cause in _PALE else "white")
        for cause in reversed(Cause)
    ]
    left = [0.0] * len(names)
    for label, sizes, colour, ink in (part for part in parts if any(part[1])):
        bars = axes.barh(range(len(names)), sizes, 0.7, left, color=colour, label=label, edgecolor="white")
        axes.bar_label(bars, [f"{n:,.0f}" * (n >= total / 50) for n in sizes], label_type="center", color=ink)
        left = [start + size for start, size in zip(left, sizes, strict=True)]
    axes.set(title="Where each question ends", xlabel="questions with evidence", xlim=(0, total))
    figure.legend(loc="outside lower center", ncols=5)
    return figure


@chart
def frontier(report: "Report", metric: str, cost: str) -> Figure | str:
    points = {
        name: (result.metrics[cost], result.metrics[metric])
        for name in report.ranked
        if cost in (result := report.results[name]).metrics
    }
    if not points:
        return f"No variant has a figure for {cost}."
    edge: list[str] = []
    barred = {name for name in points if objection(name, report.results)}
    for name in sorted(
        (name for name in points if name not in barred), key=lambda name: (points[name][0], -points[name][1])
    ):
        if not edge or points[name][1] > points[edge[-1]][1]:
            edge.append(name)
    figure = Figure(figsize=(WIDTH, max(4.2, 0.22 * len(points))))
    axes = figure.subplots()
    axes.step(
        [points[name][0] for name in edge], [points[name][1] for name in edge], where="post", color=BLUE, alpha=0.4
    )
    # Names would overlap where variants score alike, so the points are numbered.
    for number, (name, (x, y)) in enumerate(points.items(), 1):
        colour = GREEN if name == report.verdict.choice else BLUE if name in edge else MUTED
        label = f"{number}  {name}" + " (the choice)" * (name == report.verdict.choice)
        label += " (cannot be chosen)" * (name in barred)
        axes.plot(x, y, "x" if name in barred else "o", color=colour, markersize=7, alpha=0.85, label=label)
        axes.annotate(str(number), (x, y), (6, 3), textcoords="offset points", fontsize=8)
    axes.set(title="Quality against cost", xlabel=COSTS.get(cost, cost), ylabel=metric)
    axes.set_xlim(0, 1.08 * max(x for x, _ in points.values()) or 1)
    axes.margins(y=0.1)
    axes.grid()
    figure.legend(loc="outside right upper", fontsize=8.5)
    return figure


def _rows(names: list[str], margin: float) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(WIDTH, margin + 0.42 * len(names)))
    axes = figure.subplots()
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(len(names) - 0.4, -0.7)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    return figure, axes


def _colours(report: "Report") -> dict[str, str]:
    others = (name for name in report.ranked if name != report.baseline)
    return {report.baseline: INK} | dict(zip(others, SERIES, strict=False))
