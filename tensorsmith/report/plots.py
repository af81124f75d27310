"""Plots. Text stays text: in the SVG, and out of matplotlib's formula syntax."""

import io
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

from tensorsmith.timing.bench import Row

INK = "#2f6fb3"
LONGEST_LABEL = 60
STYLE = {
    "svg.fonttype": "none",
    "text.parse_math": False,
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e6e6e6",
}
NO_METADATA = dict.fromkeys(("Creator", "Date", "Format", "Type"))


@contextmanager
def _axes(width: float, height: float) -> Iterator[Axes]:
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.simplefilter("ignore")  # of glyphs that its font lacks
        yield Figure((width, height), layout="constrained").subplots()


def _saved(axes: Axes, form: str) -> bytes:
    data, figure = io.BytesIO(), axes.get_figure()
    assert isinstance(figure, Figure)
    figure.savefig(data, format=form, metadata=NO_METADATA if form == "svg" else None, dpi=150)
    return data.getvalue()


def over_time(points: Sequence[tuple[float, float]], end_s: float, steps: bool = False) -> str:
    """An `<svg>` element."""
    scale, unit = (
        (3600, "hours") if end_s > 7200 else (60, "minutes") if end_s > 120 else (1, "seconds")
    )
    seconds, values = zip((0, 0), *points, (end_s, points[-1][1] if points else 0), strict=True)
    with _axes(3.4, 2.2) as axes:
        style = "steps-post" if steps else "default"
        axes.plot([at / scale for at in seconds], values, color=INK, drawstyle=style)
        axes.set(xlabel=unit, xlim=(0, None), ylim=(0, max(*values, 1) * 1.05))
        axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
        axes.yaxis.set_major_formatter("{x:,.0f}")
        text = _saved(axes, "svg").decode()
    return text[text.index("<svg") :]


def bench_plot(rows: Sequence[Row], form: str) -> bytes:
    """Each latency with its interval."""
    cases = list(dict.fromkeys(row.case for row in rows))
    labels = {row.position: row.backend for row in rows}
    with _axes(8, min(1.2 + len(cases) * (0.2 + 0.12 * len(labels)), 60)) as axes:
        for position, label in labels.items():
            timed = [(r.case, r.seconds) for r in rows if r.position == position and r.seconds]
            offset = 0.7 * ((position + 0.5) / len(labels) - 0.5)
            axes.errorbar(
                [1000 * seconds.middle for _, seconds in timed],
                [cases.index(case) + offset for case, _ in timed],
                xerr=[[1000 * abs(s[end] - s.middle) for _, s in timed] for end in (0, 2)],
                fmt="o",
                markersize=4,
                label=_label(label).lstrip("_"),
            )
        axes.set_yticks(range(len(cases)), [_label(case) for case in cases])
        axes.set(ylim=(len(cases) - 0.5, -0.5), xlabel="latency in ms, with its 99% interval")
        if any(row.seconds for row in rows):
            axes.set_xscale("log")
            axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
            axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
            axes.xaxis.set_minor_formatter(NullFormatter())
            low, high = axes.get_xlim()
            axes.set_xlim(low / 1.6, high * 1.6)
        axes.figure.legend(loc="outside upper center", ncols=min(len(labels), 3), frameon=False)
        return _saved(axes, form)


def _label(text: str) -> str:
    plain = "".join(letter if letter.isprintable() else "?" for letter in text)
    return plain if len(plain) <= LONGEST_LABEL else "…" + plain[1 - LONGEST_LABEL :]
