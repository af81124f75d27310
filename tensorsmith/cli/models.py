"""The commands about given models."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from tensorsmith import flags
from tensorsmith.cli.groups import with_groups
from tensorsmith.flags import duration
from tensorsmith.options import CaseOptions


@with_groups
def check(
    cases: Annotated[
        list[Path], Argument(metavar="CASE...", help="Models, cases' folders, or campaigns.")
    ],
    backend: flags.FindingsBackends = None,
    *,
    given: CaseOptions,
    locate: Annotated[
        bool, Option("--locate", help="Find the first tensor that is wrong.")
    ] = False,
    search: Annotated[
        float | None,
        Option(parser=duration, metavar="TIME", help="Try other inputs, in the range of these."),
    ] = None,
    out: Annotated[Path, Option(metavar="DIR", help="For the cases that --search finds.")] = Path(
        "out/search"
    ),
    equivalents: Annotated[
        bool, Option("--equivalents", help="Also test graphs that must give the same answers.")
    ] = False,
    invalid: flags.Invalid = False,
    timeout: flags.Timeout = None,
    memory: flags.Memory = None,
    json: flags.Json = False,
) -> int:
    """Run models on back ends, and judge the results; or replay a campaign's findings.

    \b
      tensorsmith check model.onnx --backend onnxruntime --backend tvm
      tensorsmith check model.onnx --shape image=1x3x224x224 --backend my_backend.py --locate
      tensorsmith check model.onnx --inputs in.npz --expected out.npz --atol 1e-4 --backend tvm
      tensorsmith check out/campaign
    """
    from tensorsmith.backends.runner.workers import Workers
    from tensorsmith.commands.check import CheckCommand
    from tensorsmith.commands.reading import read_case_options

    workers = Workers(timeout, memory)
    inputs, shapes, standard = read_case_options(given)
    asked = (equivalents, invalid, locate, search, out, json)
    return CheckCommand(workers, inputs, shapes, standard, *asked).run(cases, backend or ())


@with_groups
def reduce(
    case: Annotated[Path, Argument(metavar="CASE", help="A model, or a case's folder.")],
    out: Annotated[Path, Option(metavar="DIR", help="Becomes the finding's folder.")],
    backend: Annotated[str | None, Option(metavar="SPEC", help=flags.SPEC_HELP)] = None,
    test: Annotated[
        str | None,
        Option(metavar="COMMAND", help="Gets a case's folder; exit 0 means still interesting."),
    ] = None,
    time: Annotated[
        float | None, Option(parser=duration, metavar="TIME", help="Default: 10m.")
    ] = None,
    *,
    given: CaseOptions,
    anonymise: Annotated[
        bool,
        Option("--anonymise", "--anonymize", help="Replace weights, inputs, names and metadata."),
    ] = False,
    timeout: flags.Timeout = None,
    memory: flags.Memory = None,
    json: flags.Json = False,
) -> int:
    """Shrink a failing model and name the culprit. If it is stopped, the same command resumes.

    \b
      tensorsmith reduce model.onnx --backend onnxruntime --out out/bug
      tensorsmith reduce model.onnx --test ./still-crashes.sh --out out/bug
    """
    from tensorsmith.backends.runner.workers import Workers
    from tensorsmith.commands.reading import read_case_options
    from tensorsmith.commands.reduce import run

    workers = Workers(timeout, memory)
    return run(case, *read_case_options(given), backend, test, time, anonymise, workers, out, json)


@with_groups
def bisect(
    case: Annotated[Path, Argument(metavar="CASE", help="A model, or a finding's folder.")],
    backend: Annotated[
        list[str] | None, Option(metavar="SPEC", help="One for each build, from old to new.")
    ] = None,
    releases: Annotated[
        bool, Option("--releases", help="Install the compiler's releases into the cache, with pip.")
    ] = False,
    *,
    given: CaseOptions,
    timeout: flags.Timeout = None,
    memory: flags.Memory = None,
    json: flags.Json = False,
) -> int:
    """Find the first build that has a bug, and the first that has its fix.

    \b
      tensorsmith bisect out/bug --releases
      tensorsmith bisect model.onnx --backend tvm,python=old/bin/python --backend tvm
    """
    from tensorsmith.backends.runner.workers import Workers
    from tensorsmith.commands.bisect import BisectCommand
    from tensorsmith.commands.reading import read_case_options

    workers = Workers(timeout, memory)
    command = BisectCommand(case, *read_case_options(given), workers)
    return command.run(backend or (), releases, json)


def bench(
    backend: flags.Backends,
    cases: Annotated[
        list[Path] | None, Argument(metavar="[CASE...]", help="Default: the built-in workloads.")
    ] = None,
    workloads: Annotated[
        str | None,
        Option(metavar="a,b", help="conv, attention, decoder, elementwise, reduction, or all."),
    ] = None,
    inputs: flags.Inputs = None,
    shape: flags.Shapes = None,
    threads: Annotated[int, Option(min=1, max=1024, metavar="N", help="For each back end.")] = 1,
    threshold: flags.Threshold = None,
    floor: flags.Floor = None,
    csv: Annotated[Path | None, Option(metavar="FILE", help="Also write the table here.")] = None,
    plot: Annotated[Path | None, Option(metavar="FILE", help="A .svg, .png or .pdf.")] = None,
    timeout: flags.Timeout = None,
    memory: flags.Memory = None,
    json: flags.Json = False,
) -> int:
    """Time back ends side by side. The first is the baseline.

    \b
      tensorsmith bench model.onnx --backend onnxruntime:extended --backend onnxruntime:all
      tensorsmith bench --backend onnxruntime:all --backend torch --csv times.csv --plot times.svg
    """
    from tensorsmith.commands.bench import cases_of, run
    from tensorsmith.oracles.timing import Bar
    from tensorsmith.timing.bench import Bench

    chosen, bar = cases_of(cases or (), workloads, inputs, shape or ()), Bar().but(threshold, floor)
    return run(Bench(bar, threads, timeout, memory), chosen, backend, csv, plot, json)
