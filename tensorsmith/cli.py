"""The command line. A command imports its work only when it runs, so that --help is instant."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Exit, Option, Typer

from tensorsmith import flags
from tensorsmith.flags import LARGEST_SEED, duration

app = Typer(
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


@app.callback(invoke_without_command=True)
def tensorsmith(
    context: Context,
    version: Annotated[bool, Option("--version", help="Print the version and exit.")] = False,
) -> None:
    """A fuzzer for deep-learning compilers.

    \b
      tensorsmith fuzz --backend onnxruntime --time 2m --out out/campaign
      tensorsmith check model.onnx --backend onnxruntime --backend tvm
      tensorsmith reduce model.onnx --backend tvm:zero --out out/bug

    Exit status: 0 nothing found, 1 something found, 2 bad input or nothing tested.
    """
    if version:
        from importlib import metadata

        print("tensorsmith", metadata.version("tensorsmith"))
        raise Exit
    if context.invoked_subcommand is None:
        print(context.get_help())
        raise Exit(2)


@app.command()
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


@app.command()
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
    from graphgen.generate import parse_options
    from tensorsmith.commands.ops import run

    return run(backend or [], parse_options(1, ops, dtypes, opset), timeout, memory, json)


@app.command()
def generate(
    count: Annotated[int, Option("-n", "--count", min=1, metavar="N", help="How many cases.")],
    out: Annotated[Path, Option(metavar="DIR", help="Gets one sub-folder for each case.")],
    seed: Annotated[int, Option(min=0, max=LARGEST_SEED, metavar="S")] = 0,
    nodes: flags.Nodes = 10,
    ops: flags.Ops = None,
    dtypes: flags.Dtypes = None,
    opset: flags.Opset = None,
    special: flags.Special = False,
    undefined: flags.Undefined = False,
    invalid: flags.Invalid = False,
    json: flags.Json = False,
) -> int:
    """Write cases in ONNX's test layout, with their expected outputs.

    \b
      tensorsmith generate -n 100 --out out/cases
      tensorsmith generate -n 20 --ops Conv,Relu --dtypes float16 --out out/conv
    """
    from graphgen.generate import parse_options
    from tensorsmith.commands.generate import run

    options = parse_options(nodes, ops, dtypes, opset, special, undefined)
    return run(count, seed, options, invalid, out, json)


@app.command()
def check(
    cases: Annotated[list[Path], Argument(metavar="CASE...", help="Models, or cases' folders.")],
    backend: flags.Backends,
    inputs: flags.Inputs = None,
    shape: flags.Shapes = None,
    equivalents: Annotated[
        bool, Option("--equivalents", help="Also test graphs that must give the same answers.")
    ] = False,
    invalid: flags.Invalid = False,
    timeout: flags.Timeout = None,
    memory: flags.Memory = None,
    json: flags.Json = False,
) -> int:
    """Run models on back ends, and judge the results.

    \b
      tensorsmith check model.onnx --backend onnxruntime --backend tvm
      tensorsmith check model.onnx --shape image=1x3x224x224 --backend my_backend.py
      tensorsmith check out/cases --backend onnxruntime:all --json
    """
    from tensorsmith.commands.check import Checker

    return Checker(backend, equivalents, invalid, timeout, memory, json).run(cases, inputs, shape)


@app.command()
def fuzz(
    backend: flags.Backends,
    out: Annotated[Path, Option(metavar="DIR", help="The campaign; an existing one is resumed.")],
    time: Annotated[
        float | None, Option(parser=duration, metavar="TIME", help="Of this run, such as 10m.")
    ] = None,
    tests: Annotated[int | None, Option(min=1, metavar="N", help="Of the whole campaign.")] = None,
    jobs: Annotated[
        int | None, Option(min=1, max=1024, metavar="J", help="Default: one for each core.")
    ] = None,
    gpu_jobs: Annotated[
        int, Option(min=1, max=1024, metavar="J", help="The most jobs that may use one GPU.")
    ] = 2,
    seed: Annotated[
        int | None,
        Option(min=0, max=LARGEST_SEED, metavar="S", help="Default: the campaign's, or a new one."),
    ] = None,
    nodes: Annotated[
        int | None,
        Option(
            min=1, max=10_000, metavar="K", help="In each graph. Default: as each strategy likes."
        ),
    ] = None,
    ops: flags.Ops = None,
    dtypes: flags.Dtypes = None,
    opset: flags.Opset = None,
    special: flags.Special = False,
    undefined: flags.Undefined = False,
    invalid: flags.Invalid = False,
    corpus: Annotated[
        list[Path] | None, Option(metavar="PATH", help="Models or folders to start from.")
    ] = None,
    strategies: Annotated[
        str | None, Option(metavar="a,b", help="Only these, such as random. Default: all.")
    ] = None,
    no_feedback: Annotated[
        bool, Option("--no-feedback", help="Choose graphs blind to what earlier ones reached.")
    ] = False,
    no_reduce: Annotated[bool, Option("--no-reduce", help="Keep failing graphs whole.")] = False,
    known: Annotated[
        Path | None, Option(metavar="FILE", help="Keep quiet about the findings listed here.")
    ] = None,
    timeout: flags.Timeout = None,
    memory: flags.Memory = None,
    json: flags.Json = False,
) -> int:
    """Test generated graphs, and report each bug once, reduced.

    \b
      tensorsmith fuzz --backend onnxruntime --backend tvm --time 10m --out out/campaign
      tensorsmith fuzz --backend tvm:zero --ops Conv,Pad --tests 500 --out out/conv
      tensorsmith fuzz --backend onnxruntime --corpus my/models --time 1h --out out/seeded
    """
    from graphgen.generate import parse_options
    from tensorsmith.commands.fuzz import make_plan, run

    plan = make_plan(
        backend,
        out,
        seed,
        jobs,
        known,
        strategies,
        graphs=parse_options(nodes or 10, ops, dtypes, opset, special, undefined),
        exact_nodes=nodes is not None,
        corpus=tuple(corpus or ()),
        feedback=not no_feedback,
        reduce=not no_reduce,
        invalid=invalid,
        seconds=time,
        tests=tests,
        timeout=timeout,
        memory=memory,
        gpu_jobs=gpu_jobs,
    )
    return run(plan, out, json)


@app.command()
def status(folder: flags.CampaignFolder, json: flags.Json = False) -> int:
    """Show a campaign's counts, also while it runs.

    \b
      tensorsmith status out/campaign
    """
    from tensorsmith.commands.status import run

    return run(folder, json)


Ids = list[str] | None


@app.command()
def findings(
    folder: flags.CampaignFolder,
    show: Annotated[str | None, Option(metavar="ID", help="Print this one's report.")] = None,
    fixed: Annotated[Ids, Option(metavar="ID", help="Mark it fixed, until it is hit.")] = None,
    ignore: Annotated[Ids, Option(metavar="ID", help="Mark it ignored.")] = None,
    reopen: Annotated[Ids, Option(metavar="ID", help="Mark it open.")] = None,
    save_known: Annotated[
        Path | None, Option(metavar="FILE", help="Add all that are not fixed to a known-bugs file.")
    ] = None,
    everything: Annotated[bool, Option("--all", help="List them in every state.")] = False,
    json: flags.Json = False,
) -> int:
    """List, show and mark a campaign's findings. The start of an id is enough.

    \b
      tensorsmith findings out/campaign
      tensorsmith findings out/campaign --show 7f3a
      tensorsmith findings out/campaign --save-known known-bugs.txt
    """
    from tensorsmith.commands.findings import run

    marks = {"fixed": fixed or [], "ignored": ignore or [], "open": reopen or []}
    return run(folder, show, marks, save_known, everything, json)


@app.command()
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
    inputs: flags.Inputs = None,
    shape: flags.Shapes = None,
    timeout: flags.Timeout = None,
    memory: flags.Memory = None,
    json: flags.Json = False,
) -> int:
    """Shrink a failing model and name the culprit. Ctrl-C keeps the best so far.

    \b
      tensorsmith reduce model.onnx --backend onnxruntime --out out/bug
      tensorsmith reduce model.onnx --test ./still-crashes.sh --out out/bug
    """
    from tensorsmith.commands.reduce import run

    return run(case, inputs, shape or [], backend, test, time, timeout, memory, out, json)
