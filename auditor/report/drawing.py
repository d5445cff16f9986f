"""What all figures share: black and grey only, the page's typeface, and the language's numbers."""

import io
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

from auditor.report.fonts import FAMILIES
from auditor.report.view import View

FULL_WIDTH = 6.3
HALF_WIDTH = 3.05
GREY = "0.45"
LIGHT = "0.86"


@dataclass(frozen=True)
class Chart:
    view: View
    printable: Callable[[str], str]

    def say(self, key: str, **values: object) -> str:
        return self.view.say(f"axis.{key}", **values)

    def figure(self, width: float, height: float) -> Figure:
        return Figure(figsize=(width, height), layout="constrained")

    def numbers(self, axis: Axis, percent: bool = False, most: int = 5) -> None:
        """Round ticks, all with as many decimals as the finest needs."""
        ticks = MaxNLocator(most, steps=[1, 2, 5, 10]).tick_values(*axis.get_view_interval())
        step = float(ticks[1] - ticks[0]) * (100 if percent else 1)
        digits = max(0, -int(np.floor(np.log10(step) + 1e-9)))
        write = self.view.words.percent if percent else self.view.words.number
        axis.set_major_locator(MaxNLocator(most, steps=[1, 2, 5, 10]))
        axis.set_major_formatter(FuncFormatter(lambda value, _: write(round(value, 10), digits)))

    def wrapped(self, label: str, width: int) -> str:
        """At most two lines. The tables have every label in full."""
        return textwrap.fill(self.printable(label), width, max_lines=2, placeholder=" …")

    def beside(self, axes: Axes, row: int, text: str, **style: Any) -> None:
        axes.text(1.03, row, text, transform=axes.get_yaxis_transform(), va="center_baseline", **style)

    def rows(self, axes: Axes, labels: Sequence[str], slots: int | None = None) -> None:
        axes.set_yticks(range(len(labels)), labels, linespacing=0.85)
        axes.set_ylim((slots or len(labels)) - 0.4, -0.6)
        axes.tick_params(axis="y", length=0)
        axes.spines["left"].set_visible(False)


def row_height(labels: Sequence[str]) -> float:
    return 0.245 if any("\n" in label for label in labels) else 0.165


def values(numbers: Sequence[float | None]) -> Any:
    return np.array(numbers, dtype=float)


def as_svg(draw: Callable[[], Figure], mark: str = "") -> bytes:
    """`mark` is written under the figure: a file of simulated data must say so wherever it is pasted."""
    style = {
        "font.family": list(FAMILIES),
        "font.size": 8.5,
        "text.parse_math": False,
        "svg.fonttype": "none",
        "svg.hashsalt": "auditor",
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.linewidth": 0.6,
        "xtick.major.width": 0.6,
        "ytick.major.width": 0.6,
        "lines.linewidth": 1.1,
        "lines.markersize": 4,
        "lines.markeredgewidth": 0.8,
        "legend.frameon": False,
        "legend.fontsize": 8,
        "axes.prop_cycle": "cycler(color=['black'])",
    }
    with matplotlib.style.context(["default", style]):
        figure = draw()
        if mark:
            figure.text(0.0, 0.005, mark, fontsize=6.5, color=GREY, style="italic", va="bottom")
        figure.savefig(out := io.BytesIO(), format="svg", metadata={"Date": None, "Creator": None})
    return out.getvalue()
