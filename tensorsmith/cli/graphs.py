"""The commands about compilers and generated graphs."""

from pathlib import Path
from typing import Annotated

from typer import Option

from tensorsmith import flags
from tensorsmith.cli.groups import with_groups
from tensorsmith.flags import LARGEST_SEED
from tensorsmith.options import ProgramOptions


def doctor(
    backend: flags.SomeBackends = None,
    timeout: flags.Timeout = None,
    memory: flags.Memory = None,
    json: flags.Json = False,
) -> int:
    """Show versions and devices, and how to get what is missing.

    \b
      tensorsmith doctor
      tensorsmith doctor --backend tvm,python=~/tvm/.venv/bin/python
    """
    from tensorsmith.commands.doctor import run

    return run(backend or [], timeout, memory, json)


def ops(
    backend: flags.SomeBackends = None,
    ops: flags.Ops = None,
    dtypes: flags.Dtypes = None,
    opset: flags.Opset = None,
    timeout: flags.Timeout = None,
    memory: flags.Memory = None,
    json: flags.Json = False,
) -> int:
    """Show the dtypes in which each back end accepts each operator.

    \b
      tensorsmith ops
      tensorsmith ops --backend tvm --ops Conv,Resize
    """
    from tensorsmith.commands.ops import run
    from tensorsmith.graphgen.onnx.generate import parse_options

    return run(backend or [], parse_options(1, ops, dtypes, opset), timeout, memory, json)


@with_groups
def generate(
    options: ProgramOptions,
    count: Annotated[int, Option("-n", "--count", min=1, metavar="N", help="How many cases.")],
    out: Annotated[Path, Option(metavar="DIR", help="Gets one sub-folder for each case.")],
    seed: Annotated[int, Option(min=0, max=LARGEST_SEED, metavar="S")] = 0,
    format: Annotated[str, Option(metavar="onnx|torch", help="Of the cases.")] = "onnx",
    backend: Annotated[
        str | None,
        Option(metavar="SPEC", help="For torch: the build whose operators are used."),
    ] = None,
    json: flags.Json = False,
) -> int:
    """Write cases: graphs in ONNX's test layout with their outputs, or torch programs.

    \b
      tensorsmith generate -n 100 --out out/cases
      tensorsmith generate -n 20 --ops Conv,Relu --dtypes float16 --out out/conv
      tensorsmith generate -n 100 --format torch --out out/programs
    """
    from tensorsmith.commands.generate import Order, run

    order = Order(count, seed, options.graphs, options.nodes is not None, options.invalid, backend)
    return run(format, order, out, json)
