"""How many of a campaign's bugs in an older torch have since been fixed, and so confirmed."""

from benchmarks.command import repro_status, status
from benchmarks.figure import Figure, Figures, Setting
from benchmarks.timed_campaign import campaign_of
from tensorsmith.campaign.store.reader import Campaign

CAMPAIGN_S = 2400


def torch_fixed(setting: Setting) -> Figures:
    """A campaign of 40 CPU-minutes on the torch of `--older PYTHON`, with one job, no corpus and a
    warm cache. A cause counts as fixed if its repro exits 1 there, and 0 on the installed torch."""
    if setting.older is None:
        yield Figure("not measured", "it needs `--older PYTHON`")
        return
    older, out = setting.older.absolute(), setting.folder / "torch-older"
    flags = f"--backend=torch,python={older}", f"--seed={setting.seed}"
    campaign_of(setting.scaled(CAMPAIGN_S), out, *flags)
    with Campaign(out) as campaign:
        causes = [campaign.path_of(each) for each in campaign.read_causes() if each.is_open]
    passing = (each for each in causes if repro_status(each) == 0)
    fixed = sum(repro_status(each, older) == 1 for each in passing)
    yield Figure("tests", f"{status(out)['tests']:,}")
    yield Figure("causes that are fixed", f"{fixed} of {len(causes)}")
