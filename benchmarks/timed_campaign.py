"""A campaign whose length is CPU time, so that a busy machine does not shorten it."""

import os
import signal
import tempfile
import time
from pathlib import Path

from benchmarks.command import cpu_s, started

HERE = Path(__file__).resolve().parent.parent


def campaign_of(
    seconds: float, folder: Path, *flags: object, checkout: Path = HERE, is_cold: bool = True
) -> Path:
    """With one job, and an empty cache if `is_cold`.

    One that an earlier call has finished is not run again.
    """
    if (finished := folder.with_name(f"{folder.name}.finished")).exists():
        return folder
    if folder.exists():
        raise SystemExit(f"{folder} was interrupted; delete it")
    for name in ("graphgen", "backends", "oracles"):
        if not (link := checkout / "tensorsmith" / name).exists():
            link.symlink_to(f"../{name}")
    with tempfile.TemporaryDirectory() as cache:
        variables = os.environ | {"PYTHONPATH": str(checkout)}
        variables |= {"TENSORSMITH_CACHE": cache} if is_cold else {}
        arguments = ("fuzz", "--jobs=1", "--time=24h", f"--out={folder}", *flags)
        campaign, spent = started(*arguments, cwd=checkout, env=variables), 0.0
        while spent < seconds:
            time.sleep(0.5)
            if campaign.poll() is not None:
                raise RuntimeError(f"the campaign in {folder} exits {campaign.returncode}")
            spent = cpu_s(campaign)
        campaign.send_signal(signal.SIGTERM)
        campaign.wait()
    finished.touch()
    return folder
