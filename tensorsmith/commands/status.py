"""`tensorsmith status`."""

from pathlib import Path

from tensorsmith import display
from tensorsmith.campaign.folder import Campaign


def run(folder: Path, as_json: bool) -> int:
    with Campaign(folder) as campaign:
        status = campaign.status()
    if as_json:
        display.emit(
            {
                "tests": status.tests,
                "findings": status.findings,
                "verdicts": status.verdicts,
                "backends": {name: counts.total() for name, counts in status.by_backend.items()},
                "rewrites": status.rewrites,
                "verdicts_by_backend": status.by_backend,
                "untriaged": status.untriaged,
                "seconds": round(status.seconds, 1),
                "compiler_cpu_s": round(status.compiler_s, 1),
                "own_cpu_s": round(status.own_s, 1),
            }
        )
        return 0
    display.say(display.totals(status))
    inside, own = f"{status.compiler_s:,.0f} s", f"{status.own_s:,.0f} s"
    display.say(f"CPU time: {inside} in the compilers, {own} in tensorsmith\n")
    display.console().print(display.verdict_table(status))
    if status.rewrites:
        rows = [(name, f"{count:,}") for name, count in status.rewrites.items()]
        display.say()
        display.console().print(display.table(["pass", "graphs changed"], rows, numeric=True))
    return 0
