"""What probes cost a test, and how soon a campaign on a change begins."""

import time

from benchmarks.command import cpu_s, started
from benchmarks.figure import Figure, Figures, Setting
from benchmarks.planted.overlay import overlay, planted_in
from benchmarks.timed_campaign import stopped
from tensorsmith import generate
from tensorsmith.backends.compiler import parse_spec
from tensorsmith.backends.runner.workers import Workers
from tensorsmith.campaign.store.reader import is_campaign
from tensorsmith.execute.checks.numeric import NUMERIC
from tensorsmith.execute.trial import Trial

GRAPHS = {"onnxscript": 400, "onnxslim": 400, "tvm:default,llvm=0": 40, "torch,screen=true": 24}


def probes(setting: Setting) -> Figures:
    """Five-node graphs are tested in turn by a worker with probes and by one without. The figure is
    the time of whole tests, with the reading of the probes. The last row is the CPU time of all of
    `fuzz --changed` on torch with one job and a warm cache, until it has begun its first batch.
    """
    for name, count in GRAPHS.items():
        with Workers() as probed, Workers() as plain:
            probed.set_probes(parse_spec(name))
            spec, seconds = plain.expand(parse_spec(name))[-1], {probed: 0.0, plain: 0.0}
            for number, case in enumerate(generate(setting.scaled(count) + 2, nodes=5)):
                for workers in (probed, plain)[:: 1 if number % 2 else -1]:
                    before = time.perf_counter()
                    NUMERIC.test(Trial(case, workers), spec, warm=False)
                    seconds[workers] += (time.perf_counter() - before) * (number >= 2)
        yield Figure(f"a test on {spec.compiler}", f"{seconds[probed] / seconds[plain]:.3f}", "1")
    build = f"torch,env.PYTHONPATH={overlay(setting.folder / 'overlay', planted_in('torch')[:1])}"
    _start_up_s(setting, build)
    yield Figure("start-up on torch", f"{_start_up_s(setting, build):.1f} CPU-s")


def _start_up_s(setting: Setting, build: str) -> float:
    out = setting.new_folder("start-up")
    flags = "--baseline=torch", "--changed", "--time=1m", "--jobs=1", f"--out={out}"
    campaign = started("fuzz", f"--backend={build}", *flags)
    while campaign.poll() is None and not is_campaign(out):
        time.sleep(0.1)
    time.sleep(0.5)
    spent = cpu_s(campaign)
    if stopped(campaign) and not is_campaign(out):
        raise RuntimeError(f"fuzz --changed does not start on {build}")
    return spent
