"""What a user asks for, on the command line or through the API."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from typer import Option

from tensorsmith import flags
from tensorsmith.flags import LARGEST_SEED, duration
from tensorsmith.graphgen.options import GraphOptions, read_options


@dataclass(frozen=True, kw_only=True)
class ProgramOptions:
    nodes: Annotated[
        int | None,
        Option(
            min=1,
            max=10_000,
            metavar="K",
            help="In each program, other than Constant. Default: 10, or as its kind suits.",
        ),
    ] = None
    ops: flags.Ops = None
    dtypes: flags.Dtypes = None
    exclude_ops: flags.ExcludeOps = None
    exclude_dtypes: flags.ExcludeDtypes = None
    opset: flags.Opset = None
    special: flags.Special = False
    undefined: flags.Undefined = False
    invalid: flags.Invalid = False

    @property
    def graphs(self) -> GraphOptions:
        wanted = self.nodes or 10, self.ops, self.dtypes, self.opset, self.special, self.undefined
        return read_options(*wanted, self.exclude_ops, self.exclude_dtypes)


@dataclass(frozen=True, kw_only=True)
class FuzzOptions(ProgramOptions):
    backend: flags.Backends
    out: Annotated[Path, Option(metavar="DIR", help="The campaign; an existing one is resumed.")]
    seconds: Annotated[
        float | None,
        Option("--time", parser=duration, metavar="TIME", help="Of this run, such as 10m."),
    ] = None
    tests: Annotated[int | None, Option(min=1, metavar="N", help="Of the whole campaign.")] = None
    jobs: Annotated[
        int | None, Option(min=1, max=1024, metavar="J", help="Default: as cores and memory allow.")
    ] = None
    gpu_jobs: Annotated[
        int | None,
        Option(min=1, max=1024, metavar="J", help="On one GPU. Default: as its memory allows."),
    ] = None
    seed: Annotated[
        int | None,
        Option(min=0, max=LARGEST_SEED, metavar="S", help="Default: the campaign's, or a new one."),
    ] = None
    format: Annotated[
        str | None,
        Option(metavar="onnx|torch", help="Of the programs. Default: all that a back end takes."),
    ] = None
    corpus: Annotated[
        list[Path] | None, Option(metavar="PATH", help="Models or folders to start from.")
    ] = None
    strategies: Annotated[
        str | None, Option(metavar="a,b", help="Only these, such as random. Default: all.")
    ] = None
    no_feedback: Annotated[
        bool, Option("--no-feedback", help="Choose graphs blind to what earlier ones reached.")
    ] = False
    no_reduce: Annotated[bool, Option("--no-reduce", help="Keep failing graphs whole.")] = False
    known: Annotated[
        Path | None, Option(metavar="FILE", help="Keep quiet about the findings listed here.")
    ] = None
    focus: Annotated[
        str | None, Option(metavar="PASS|CASE", help="Spend the campaign on this pass or example.")
    ] = None
    baseline: Annotated[
        list[str] | None,
        Option(metavar="SPEC", help="Report only what this build lacks. One for each compiler."),
    ] = None
    changed: Annotated[
        bool, Option("--changed", help="Aim at the Python lines that differ from the baseline's.")
    ] = False
    diff: Annotated[
        Path | None, Option(metavar="FILE", help="Aim at the lines that this unified diff changes.")
    ] = None
    timing: Annotated[bool, Option("--timing", help="Hunt for slowdowns, on large graphs.")] = False
    threshold: flags.Threshold = None
    floor: flags.Floor = None
    timeout: flags.Timeout = None
    memory: flags.Memory = None


@dataclass(frozen=True, kw_only=True)
class CaseOptions:
    """What a given case is fed, and what it is judged by."""

    inputs: flags.Inputs = None
    shape: flags.Shapes = None
    expected: flags.Expected = None
    reference: flags.Reference = None
    rtol: flags.Rtol = None
    atol: flags.Atol = None
