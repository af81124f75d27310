"""The commands about campaigns."""

from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option

from tensorsmith.cli import flags
from tensorsmith.cli.flags import LARGEST_SEED, duration

Ids = list[str] | None


def fuzz(
    backend: flags.Backends,
    out: Annotated[Path, Option(metavar="DIR", help="The campaign; an existing one is resumed.")],
    time: Annotated[
        float | None, Option(parser=duration, metavar="TIME", help="Of this run, such as 10m.")
    ] = None,
    tests: Annotated[int | None, Option(min=1, metavar="N", help="Of the whole campaign.")] = None,
    jobs: Annotated[
        int | None, Option(min=1, max=1024, metavar="J", help="Default: as cores and memory allow.")
    ] = None,
    gpu_jobs: Annotated[
        int | None,
        Option(min=1, max=1024, metavar="J", help="On one GPU. Default: as its memory allows."),
    ] = None,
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
    format: Annotated[
        str | None,
        Option(metavar="onnx|torch", help="Of the programs. Default: all that a back end takes."),
    ] = None,
    ops: flags.Ops = None,
    dtypes: flags.Dtypes = None,
    exclude_ops: flags.ExcludeOps = None,
    exclude_dtypes: flags.ExcludeDtypes = None,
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
    focus: Annotated[
        str | None, Option(metavar="PASS|CASE", help="Spend the campaign on this pass or example.")
    ] = None,
    baseline: Annotated[
        list[str] | None,
        Option(metavar="SPEC", help="Report only what this build lacks. One for each compiler."),
    ] = None,
    timing: Annotated[
        bool, Option("--timing", help="Hunt for slowdowns, on large graphs.")
    ] = False,
    threshold: flags.Threshold = None,
    floor: flags.Floor = None,
    cluster: Annotated[
        str | None, Option(metavar="ADDRESS", help="A Dask scheduler, whose workers do the work.")
    ] = None,
    tls_ca_file: flags.TlsFile = None,
    tls_cert: flags.TlsFile = None,
    tls_key: flags.TlsFile = None,
    timeout: flags.Timeout = None,
    memory: flags.Memory = None,
    json: flags.Json = False,
) -> int:
    """Test generated graphs, and report each bug once, reduced.

    \b
      tensorsmith fuzz --backend onnxruntime --backend tvm --time 10m --out out/campaign
      tensorsmith fuzz --backend tvm:zero --ops Conv,Pad --tests 500 --out out/conv
      tensorsmith fuzz --backend torch --format torch --time 10m --out out/torch
      tensorsmith fuzz --backend onnxruntime --corpus my/models --time 1h --out out/seeded
      tensorsmith fuzz --backend onnxruntime --focus GeluFusion --time 2m --out out/gelu
      tensorsmith fuzz --backend tvm --baseline tvm,python=old/bin/python --time 1h --out out/night
    """
    from tensorsmith import display
    from tensorsmith.campaign.executors.cluster import Tls
    from tensorsmith.campaign.flags import make_plan
    from tensorsmith.commands.fuzz import run
    from tensorsmith.graphgen.options import read_options
    from tensorsmith.timing.selection import CAMPAIGN_BAR

    if not timing and (threshold or floor):
        raise BadParameter("--threshold and --floor are for --timing.")
    plan, seeds = make_plan(
        backend,
        out,
        display.warn,
        seed,
        jobs,
        known,
        strategies,
        baseline or (),
        focus,
        format,
        timing=CAMPAIGN_BAR.but(threshold, floor) if timing else None,
        graphs=read_options(
            nodes or 10, ops, dtypes, opset, special, undefined, exclude_ops, exclude_dtypes
        ),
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
    return run(plan, seeds, out, cluster, Tls(tls_ca_file, tls_cert, tls_key), json)


def status(folder: flags.CampaignFolder, json: flags.Json = False) -> int:
    """Show a campaign's counts, also while it runs.

    \b
      tensorsmith status out/campaign
    """
    from tensorsmith.commands.status import run

    return run(folder, json)


def findings(
    folder: flags.CampaignFolder,
    show: Annotated[str | None, Option(metavar="ID", help="Print this one's report.")] = None,
    fixed: Annotated[Ids, Option(metavar="ID", help="Mark it fixed, until it is hit.")] = None,
    ignore: Annotated[Ids, Option(metavar="ID", help="Mark it ignored.")] = None,
    reopen: Annotated[Ids, Option(metavar="ID", help="Mark it open.")] = None,
    note: Annotated[
        tuple[str, str] | None,
        Option(metavar="ID TEXT", help="Keep a remark or a link with it; '' removes that."),
    ] = None,
    save_known: Annotated[
        Path | None, Option(metavar="FILE", help="Add all that are not fixed to a known-bugs file.")
    ] = None,
    only_listed: Annotated[
        bool, Option("--only-listed", help="With that, only give its bare ids their signatures.")
    ] = False,
    everything: Annotated[bool, Option("--all", help="List them in every state.")] = False,
    new: Annotated[
        bool, Option("--new", help="Only what the last run added or brought back.")
    ] = False,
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
    return run(folder, show, marks, note, save_known, only_listed, everything, new, json)


def report(
    folder: flags.CampaignFolder,
    out: Annotated[
        Path, Option(metavar="FILE.html", help="It needs no network, and no other file.")
    ],
    json: flags.Json = False,
) -> int:
    """Write a campaign as one HTML page, also while it runs.

    \b
      tensorsmith report out/campaign --out report.html
    """
    from tensorsmith.commands.report import run

    return run(folder, out, json)


def merge(
    folders: Annotated[list[Path], Argument(metavar="DIR...", help="They are left as they are.")],
    out: Annotated[Path, Option(metavar="DIR", help="A new folder, or a campaign to add to.")],
    json: flags.Json = False,
) -> int:
    """Join campaigns from separate machines or CI shards.

    \b
      tensorsmith merge out/shard-1 out/shard-2 --out out/nightly
    """
    from tensorsmith.commands.merge import run

    return run(folders, out, json)
