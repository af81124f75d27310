"""What the screen saves, and what choosing among candidates gains."""

import shutil
from collections import Counter
from collections.abc import Sequence

from benchmarks.command import fuzz, metered, status
from benchmarks.figure import Figure, Figures, Setting
from benchmarks.timed_campaign import campaign_of
from benchmarks.torch_oracle import programs
from tensorsmith.backends.compiler import parse_spec
from tensorsmith.backends.outcome import Status
from tensorsmith.backends.runner.workers import Workers
from tensorsmith.graphgen.onnx.generate import generate
from tensorsmith.graphgen.options import GraphOptions
from tensorsmith.graphgen.program import Program

GRAPHS, CAMPAIGN_S, RATE_S = 40, 600, 300
STOCK, SCREEN = "torch:inductor", "torch:inductor,screen=true"


def torch_speed(setting: Setting) -> Figures:
    """CPU time in a warm worker and its C++ compilers, for the same programs in turns. The baseline
    is stock `torch.compile`. Then ten minutes of a campaign with `--no-reduce` and one job, over
    its wall time, since the CPU time of a killed worker's children is lost."""
    count = setting.scaled(GRAPHS)
    kinds: dict[str, Sequence[Program]] = {
        "a ten-node ONNX graph": [generate(setting.seed, k, GraphOptions()) for k in range(count)],
        "a torch program": list(programs(setting, GRAPHS)),
    }
    screens = {"g++": f"{SCREEN},env.CXX=g++"}
    screens |= {"clang": SCREEN} if shutil.which("clang++") else {}
    with Workers() as workers:
        for kind, its in kinds.items():
            seconds: Counter[str] = Counter()
            for program in its:
                specs = {"stock": STOCK, **screens}
                ran = {name: workers.run(program, parse_spec(spec)) for name, spec in specs.items()}
                if all(outcome.status is Status.RAN for outcome in ran.values()):
                    seconds.update({name: outcome.cpu_s for name, outcome in ran.items()}, count=1)
            for name in screens:
                gain, each = seconds["stock"] / seconds[name], seconds["stock"] / seconds["count"]
                yield Figure(f"{kind}, with {name}", f"{gain:.1f} times as fast", f"{each:.1f} s")
    with metered() as cost:
        campaign = fuzz(setting, "torch", CAMPAIGN_S, "--format=torch", "--no-reduce")
    yield Figure("tests a core-hour", f"{status(campaign)['tests'] / cost.wall_s * 3600:,.0f}")


def torch_rate(setting: Setting) -> Figures:
    """The tests in five CPU-minutes of a campaign on `torch:inductor` with ONNX graphs, start-up
    and triage included. The baseline is the same with `screen=false`. The cache is warm."""
    counts = []
    for screen in ("true", "false"):
        backend, out = f"--backend={STOCK},screen={screen}", setting.folder / f"screen-{screen}"
        flags = backend, "--format=onnx", f"--seed={setting.seed}"
        campaign = campaign_of(setting.scaled(RATE_S), out, *flags)
        counts.append(status(campaign)["tests"])
    yield Figure("tests", f"{counts[0]}, or {counts[0] / counts[1]:.1f} times", f"{counts[1]}")


def torch_choice(setting: Setting) -> Figures:
    """Ten minutes of torch programs with `--no-reduce` and one job. The baseline adds
    `--no-feedback`, and so tests each program that it generates, not the newest of several."""
    ours, plain = (
        status(fuzz(setting, "torch", CAMPAIGN_S, "--format=torch", "--no-reduce", *flags))
        for flags in ((), ("--no-feedback",))
    )
    counts = {
        "tests": lambda its: its["tests"],
        "lowerings, decompositions, patterns and fusions": lambda its: len(its["rewrites"]),
        "findings, unreduced": lambda its: its["findings"],
    }
    for what, count in counts.items():
        yield Figure(what, f"{count(ours):,}", f"no choice: {count(plain):,}")
