"""The commands about regression suites."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from tensorsmith import flags
from tensorsmith.cli.groups import with_groups
from tensorsmith.options import CaseOptions

if TYPE_CHECKING:
    from tensorsmith.regress.runner import SuiteRunner

app = Typer(rich_markup_mode=None)

Suite = Annotated[Path, Argument(metavar="SUITE", help="The suite's folder.")]
Builds = Annotated[
    list[str] | None,
    Option("--backend", metavar="SPEC", help="Only this compiler's tests, and on this build."),
]
Baseline = Annotated[
    str | None, Option(metavar="SPEC", help="Time each passing test beside this back end.")
]


@app.callback()
def regress() -> None:
    """Keep a fixed bug fixed, and a fast model fast.

    \b
      tensorsmith regress add suite out/campaign
      tensorsmith regress run suite --junit results.xml
      tensorsmith regress accept suite
    """


@app.command()
@with_groups
def add(
    suite: Suite,
    cases: Annotated[list[Path], Argument(metavar="CASE...", help="Cases, findings or campaigns.")],
    backend: flags.FindingsBackends = None,
    baseline: Baseline = None,
    threshold: flags.Threshold = None,
    timing: Annotated[
        bool | None, Option(help="Store a latency limit. Default: if a call takes 1 ms or more.")
    ] = None,
    *,
    given: CaseOptions,
    timeout: flags.Timeout = None,
    memory: flags.Memory = None,
    json: flags.Json = False,
) -> int:
    """Run cases, and record what they do today.

    \b
      tensorsmith regress add suite out/campaign
      tensorsmith regress add suite model.onnx --backend onnxruntime:all
    """
    from tensorsmith.commands import regress
    from tensorsmith.commands.reading import read_case_options

    runner = _runner(backend, baseline, threshold, timeout, memory)
    return regress.add(suite, cases, runner, *read_case_options(given), timing, json)


@app.command()
def run(
    suite: Suite,
    backend: Builds = None,
    baseline: Baseline = None,
    threshold: flags.Threshold = None,
    junit: Annotated[Path | None, Option(metavar="FILE", help="Write JUnit XML here.")] = None,
    timeout: flags.Timeout = None,
    memory: flags.Memory = None,
    json: flags.Json = False,
) -> int:
    """Run a suite. Only a new failure or slowdown gives exit 1.

    \b
      tensorsmith regress run suite --junit results.xml
      tensorsmith regress run suite --backend tvm --baseline tvm,python=release/bin/python
    """
    from tensorsmith.commands import regress

    return regress.run(suite, _runner(backend, baseline, threshold, timeout, memory), junit, json)


@app.command()
def accept(
    suite: Suite,
    backend: Builds = None,
    timeout: flags.Timeout = None,
    memory: flags.Memory = None,
    json: flags.Json = False,
) -> int:
    """Record the present state, and show what changed.

    \b
      tensorsmith regress accept suite
    """
    from tensorsmith.commands import regress

    return regress.accept(suite, _runner(backend, None, None, timeout, memory), json)


def _runner(
    backends: list[str] | None,
    baseline: str | None,
    threshold: float | None,
    timeout: float | None,
    memory: int | None,
) -> "SuiteRunner":
    from tensorsmith.backends.compiler import parse_spec
    from tensorsmith.backends.runner.workers import Workers
    from tensorsmith.regress.runner import SuiteRunner

    builds = list(dict.fromkeys(map(parse_spec, backends or ())))
    other = parse_spec(baseline) if baseline else None
    return SuiteRunner(Workers(timeout, memory), builds, other, threshold)
