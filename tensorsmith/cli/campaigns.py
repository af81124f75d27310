"""The commands about campaigns."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from tensorsmith import flags
from tensorsmith.cli.groups import with_groups
from tensorsmith.options import FuzzOptions

Ids = list[str] | None


@with_groups
def fuzz(
    options: FuzzOptions,
    cluster: Annotated[
        str | None, Option(metavar="ADDRESS", help="A Dask scheduler, whose workers do the work.")
    ] = None,
    tls_ca_file: flags.TlsFile = None,
    tls_cert: flags.TlsFile = None,
    tls_key: flags.TlsFile = None,
    json: flags.Json = False,
) -> int:
    """Test generated graphs, and report each bug once, reduced.

    \b
      tensorsmith fuzz --backend onnxruntime --backend tvm --time 10m --out out/campaign
      tensorsmith fuzz --backend tvm:zero --ops Conv,Pad --tests 500 --out out/conv
      tensorsmith fuzz --backend torch --format torch --time 10m --out out/torch
      tensorsmith fuzz --backend onnxruntime --corpus my/models --time 1h --out out/seeded
      tensorsmith fuzz --backend onnxruntime --focus GeluFusion --time 2m --out out/gelu
      tensorsmith fuzz --backend tvm --diff pr.diff --time 5m --out out/pr
      tensorsmith fuzz --backend tvm --baseline tvm,python=old/bin/python --time 1h --out out/night
    """
    from tensorsmith import display
    from tensorsmith.campaign.executors.scheduler import Tls
    from tensorsmith.campaign.planning import make_plan
    from tensorsmith.commands.fuzz import run

    plan, seeds = make_plan(options, display.warn)
    return run(plan, seeds, options.out, cluster, Tls(tls_ca_file, tls_cert, tls_key), json)


def record(
    command: Annotated[list[str], Argument(metavar="-- COMMAND...", help="Such as pytest.")],
    out: Annotated[Path, Option(metavar="DIR", help="It gets a CASE for each distinct program.")],
    max_size: Annotated[
        int | None, Option(parser=flags.size, metavar="SIZE", help="Of all of them. Default: 1G.")
    ] = None,
) -> int:
    """Run a command, and keep the programs that it hands to a compiler, as seeds.

    \b
      tensorsmith record --out out/seeds -- pytest tests/test_my_pass.py
    """
    from tensorsmith.commands.record import run

    return run(command, out, max_size or 1 << 30)


def status(folder: flags.CampaignFolder, json: flags.Json = False) -> int:
    """Show a campaign's counts, also while it runs.

    \b
      tensorsmith status out/campaign
    """
    from tensorsmith.commands.status import run

    return run(folder, json)


def coverage(
    folder: flags.CampaignFolder,
    lcov: Annotated[Path | None, Option(metavar="FILE", help="Write it line by line.")] = None,
    json: flags.Json = False,
) -> int:
    """Show how much of each of the compiler's files a campaign has run.

    \b
      tensorsmith coverage out/campaign --lcov out/coverage.info
    """
    from tensorsmith.commands.coverage import run

    return run(folder, lcov, json)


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
    sarif: Annotated[
        Path | None, Option(metavar="FILE", help="Write the open ones, to annotate a pull request.")
    ] = None,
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
    return run(folder, show, marks, note, save_known, only_listed, everything, new, sarif, json)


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
