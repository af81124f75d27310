"""`tensorsmith bench`."""

import csv
import io
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from tensorsmith import display
from tensorsmith.backends.compiler import parse_spec
from tensorsmith.execute.cases import case_paths, read_program
from tensorsmith.graphgen.disk import require_writable, write_file
from tensorsmith.graphgen.errors import BadInput, suggestion
from tensorsmith.graphgen.onnx.files.signature import parse_shapes
from tensorsmith.graphgen.onnx.workloads import WORKLOADS, workload
from tensorsmith.graphgen.program import Program
from tensorsmith.oracles.timing import Interval, in_words
from tensorsmith.oracles.verdict import Kind
from tensorsmith.timing.bench import Bench, Row, geometric_means
from tensorsmith.wording import counted

PLOT_FORMATS = ("svg", "png", "pdf")
FORMULA_MARKS = ("=", "+", "-", "@", "\t", "\r")  # a spreadsheet would run such a cell


def cases_of(
    paths: Sequence[Path], kinds: str | None, inputs: Path | None, shapes: Sequence[str]
) -> dict[str, Callable[[], Program]]:
    """The built-in workloads, if nothing is given."""
    sizes, names = parse_shapes(shapes), list(WORKLOADS) if not paths and kinds is None else []
    for kind in (kind.strip().lower() for kind in kinds.split(",")) if kinds is not None else ():
        if not (named := [n for n in WORKLOADS if kind in ("all", n, n.partition("/")[0])]):
            known = dict.fromkeys(name.partition("/")[0] for name in WORKLOADS)
            raise BadInput(f"unknown workload {kind!r}. {suggestion(kind, known)}")
        names += named
    given = [case for path in paths for case in case_paths(path)]
    for path in given:  # before any time is spent
        read_program(path, inputs, sizes)
    files = {str(path): partial(read_program, path, inputs, sizes) for path in given}
    return {**files, **{name: partial(workload, name) for name in names}}


def run(
    bench: Bench,
    cases: dict[str, Callable[[], Program]],
    backends: Sequence[str],
    table: Path | None,
    plot: Path | None,
    as_json: bool,
) -> int:
    specs = list(map(parse_spec, backends))
    if plot and plot.suffix.lower()[1:] not in PLOT_FORMATS:
        raise BadInput(f"--plot {plot} must end in .svg, .png or .pdf")
    for path in filter(None, [table, plot]):
        require_writable(path)
    rows: list[Row] = []
    with bench:
        for spec in specs:
            bench.add(spec)
        for number, (name, read) in enumerate(cases.items(), 1):
            if len(cases) > 1:
                display.say(f"timing {name} ({number} of {len(cases)})", stderr=True)
            rows += bench.rows(name, read())
    means, common = geometric_means(rows)
    lines = [_fields(row, means.get(row.position)) for row in rows]
    if as_json:
        for line in lines:
            display.emit(line)
    else:
        _show(rows, means, common)
    if table:
        write_file(table, _as_csv(lines))
    if plot:
        from tensorsmith.report.plots import bench_plot

        write_file(plot, bench_plot(rows, plot.suffix.lower()[1:]))
    for row in (row for row in rows if row.seconds and not row.is_checked):
        display.warn(f"{row.case} on {row.backend} is timed but unchecked, so it is not ranked")
    if any(row.verdict.is_finding for row in rows):
        return 1
    if not any(row.compile_s is not None for row in rows):
        raise BadInput("no back end ran any case, so nothing was timed")
    if not any(row.is_checked for row in rows):
        raise BadInput("no answer could be judged, so these times may be those of wrong answers")
    return 0


def _fields(row: Row, mean: float | None) -> dict[str, Any]:
    def spread(name: str, unit: str, interval: Interval | None) -> dict[str, float | None]:
        low, middle, high = interval or (None, None, None)
        return {name + unit: middle, f"{name}_low{unit}": low, f"{name}_high{unit}": high}

    return {
        "case": row.case,
        "backend": row.backend,
        "verdict": row.verdict,
        "compile_s": row.compile_s,
        **spread("run", "_s", row.seconds),
        **spread("ratio", "", row.ratio),
        "peak_bytes": row.peak_bytes,
        "geomean": mean,
        "title": row.title,
        "checked": row.is_checked,
    }


def _as_csv(lines: Sequence[dict[str, Any]]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(lines[0])
    for line in lines:
        writer.writerow(
            f"'{cell}" if isinstance(cell, str) and cell.startswith(FORMULA_MARKS) else cell
            for cell in line.values()
        )
    return text.getvalue().encode(errors="replace")


def _show(rows: Sequence[Row], means: dict[int, float], common: int) -> None:
    def spread(interval: Interval | None, word: Callable[[float], str]) -> list[str]:
        if interval is None or interval.low == interval.high:
            return [word(interval.middle) if interval else "", ""]
        return [word(interval.middle), f"{word(interval.low)} to {word(interval.high)}"]

    cells = [
        [
            "" if row.position else row.case,
            row.backend,
            "" if row.compile_s is None else in_words(row.compile_s),
            *spread(row.seconds, in_words),
            *spread(row.ratio, "{:.2f}".format),
            f"{row.peak_bytes >> 20:,} MiB" if row.peak_bytes else "",
            row.verdict,
        ]
        for row in rows
    ]
    header = ["case", "back end", "compile", "latency", "99%", "ratio", "99%", "peak", "verdict"]
    display.console().print(display.table(header, cells))
    for row in rows:
        if row.verdict is not Kind.OK and not (row.seconds and row.is_checked):
            display.say(f"{row.verdict}: {row.case} on {row.backend}: {row.title[:200]}")
    labels = {row.position: row.backend for row in rows}
    if len(means) > 1:
        display.say("", f"geometric mean of the ratios, over {counted(common, 'case')}:")
        for position in sorted(labels, key=lambda at: means.get(at, float("inf"))):
            mean = f"{means[position]:.2f}" if position in means else "no rank"
            display.say(f"  {mean:>8}  {labels[position]}")
