"""What programs about Python cost, and how much of dynamo a campaign reaches."""

from collections import Counter

import psutil

from benchmarks.command import cpu_s, run, status
from benchmarks.figure import Figure, Figures, Setting
from benchmarks.timed_campaign import campaign_of
from tensorsmith.backends.compiler import parse_spec
from tensorsmith.backends.runner.workers import Workers
from tensorsmith.execute.checks.numeric import NUMERIC
from tensorsmith.execute.trial import Trial
from tensorsmith.formats.torch.program import TorchProgram

PROGRAMS, CAMPAIGN_S = 1000, 2400
BEFORE = {"_dynamo/variables/": "23%", "fx_passes/": "21%"}  # in 330 tests, with no cheap level


def torch_python(setting: Setting) -> Figures:
    """1,000 programs about Python are generated, tested at `torch:dynamo` and judged, in a warm
    worker with probes; all CPU time counts. Then the lines that a campaign on torch reaches in 40
    CPU-minutes, triage included."""
    spec, verdicts = parse_spec("torch:dynamo,screen=true"), Counter[str]()
    with Workers() as workers:
        workers.set_probes(spec)
        workers.warm_up(spec)
        started = cpu_s(psutil.Process())
        for index in range(count := setting.scaled(PROGRAMS)):
            details = {"seed": f"{setting.seed}/{index}", "favoured": {}}
            made = workers.query("python", TorchProgram(""), spec.at("eager"), **details)
            trial = Trial(TorchProgram(made.report["source"]), workers)
            verdicts[NUMERIC.test(trial, spec).verdict.kind] += 1
        seconds = cpu_s(psutil.Process()) - started
    yield Figure("tests a CPU-second", f"{count / seconds:.1f}", "on inductor: 0.3")
    yield Figure("their verdicts", ", ".join(f"{n} {kind}" for kind, n in verdicts.most_common()))
    flags, out = ("--backend=torch", f"--seed={setting.seed}"), setting.folder / "torch-newest"
    campaign = campaign_of(setting.scaled(CAMPAIGN_S), out, *flags)
    yield Figure("tests in the campaign", f"{status(campaign)['tests']:,}")
    files = run("coverage", campaign)
    for folder, before in BEFORE.items():
        its = [each for each in files if folder in each["file"]]
        share = sum(each["reached"] for each in its) / sum(each["total"] for each in its)
        yield Figure(f"`{folder}` reached", f"{share:.0%}", before)
