"""A campaign whose length is CPU time, so that a busy machine does not shorten it."""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.command import cpu_s, started

ENDLESS = ("--jobs=1", "--time=24h")


def run_for(seconds: float, campaign: psutil.Popen, is_done: Callable[[], object] = bool) -> float:
    """Waits until it has had that much CPU time, has ended or `is_done`, and gives its CPU time."""
    spent = 0.0
    while campaign.poll() is None and spent < seconds and not is_done():
        time.sleep(0.5)
        spent = max(spent, cpu_s(campaign))
    return spent


def stopped(campaign: psutil.Popen) -> int:
    """Its exit status."""
    with suppress(psutil.NoSuchProcess):
        campaign.terminate()
    return int(campaign.wait())


def campaign_of(seconds: float, folder: Path, *flags: object, cache: Path | None = None) -> Path:
    """With one job. One that an earlier call has finished is not run again."""
    if (finished := folder.with_name(f"{folder.name}.finished")).exists():
        return folder
    if folder.exists():
        raise SystemExit(f"{folder} was interrupted; delete it")
    variables = os.environ | ({"TENSORSMITH_CACHE": str(cache)} if cache else {})
    campaign = started("fuzz", *ENDLESS, f"--out={folder}", *flags, env=variables)
    if run_for(seconds, campaign) < seconds:
        raise RuntimeError(f"the campaign in {folder} exits {campaign.returncode}")
    stopped(campaign)
    finished.touch()
    return folder
