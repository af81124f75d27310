"""What tensorsmith costs, beside the compilers that it tests."""

import statistics
import subprocess
import sys
import time

from benchmarks.bare import bare_seconds
from benchmarks.command import (
    TENSORSMITH,
    fuzz,
    metered,
    paused,
    run,
    started,
    status,
)
from benchmarks.figure import Figure, Figures, Setting
from benchmarks.recorder import recorded
from tensorsmith.graphgen.onnx.files.reading import read_case

FASTEST = ("--backend=onnxruntime:all", "--no-reduce", "--nodes=10", "--jobs=1")
TURN_S = 5


def throughput(setting: Setting) -> Figures:
    """`fuzz --backend onnxruntime:all --no-reduce --nodes 10 --jobs 1`, on a build that has been
    probed. The cost is the CPU time of all its processes, start-up included. Every five seconds it
    is paused, and ONNX Runtime alone compiles and runs the graphs that it has tested meanwhile.
    A test that repeats the model and the inputs of another costs us, and does not count."""
    run("fuzz", *FASTEST, f"--tests={setting.scaled(500)}", "--out", setting.new_folder("probe"))
    folder, tests = setting.new_folder("throughput"), setting.scaled(15_000)
    (cases := folder / "cases").touch()
    recorder = (sys.executable, "-m", "benchmarks.recorder", str(cases))
    flags = (f"--tests={tests}", f"--seed={setting.seed}", f"--out={folder}/campaign")
    bare_s, seen = 0.0, set[bytes]()
    with metered() as cost, cases.open("rb") as file:
        campaign = started("fuzz", *FASTEST, *flags, program=recorder)
        while campaign.poll() is None:
            time.sleep(TURN_S)
            with paused(campaign):
                bare_s += bare_seconds(recorded(file, seen))
        bare_s += bare_seconds(recorded(file, seen))
    assert status(folder / "campaign")["tests"] == tests
    assert not (folder / "campaign/faults.log").exists()
    what, tests = f"CPU time of {tests:,} tests, {len(seen):,} of them distinct", len(seen)
    yield Figure(what, f"{cost.cpu_s / bare_s:.1f} times", "bare: 1")
    yield Figure("tests a CPU-second", f"{tests / cost.cpu_s:.0f}", f"bare: {tests / bare_s:.0f}")


def start_up(setting: Setting) -> Figures:
    """The median wall time of five whole commands, in turns with bare interpreters."""
    one_test = (*TENSORSMITH, "fuzz", "--backend=onnxruntime", "--tests=1", "--seed=0", "--out")
    rounds = []
    for _ in range(setting.scaled(5)):
        commands = [
            (*TENSORSMITH, "--help"),
            (sys.executable, "-c", "pass"),
            (*one_test, str(setting.new_folder("start"))),
            (sys.executable, "-c", "import onnx, onnxruntime"),
        ]
        rounds.append([_wall_s(command) for command in commands])
    helps, python, fuzzes, imports = (
        f"{statistics.median(times):.2f} s" for times in zip(*rounds, strict=True)
    )
    yield Figure("`--help`", helps, f"`python -c pass`: {python}")
    yield Figure("`fuzz --tests 1` on ONNX Runtime", fuzzes, f"importing it and onnx: {imports}")


def _wall_s(command: tuple[str, ...]) -> float:
    with metered() as cost:
        subprocess.run(command, check=True, capture_output=True)
    return cost.wall_s


def slow_compilers(setting: Setting) -> Figures:
    """Ten minutes on TVM and five on inductor, with one job. The whole is the CPU time of all the
    campaign's processes."""
    for backend, seconds in (("tvm", 600), ("torch", 300)):
        with metered() as cost:
            campaign = fuzz(setting, backend, seconds)
        counts = status(campaign)
        yield Figure(
            f"CPU time inside {backend}, over {counts['tests']:,} tests",
            f"{counts['compiler_cpu_s'] / cost.cpu_s:.0%}",
            f"in generating, judging and reducing: {counts['own_cpu_s'] / cost.cpu_s:.0%}",
        )
        yield Figure("`unsupported` among them", str(counts["verdicts"].get("unsupported", 0)))


def suite(setting: Setting) -> Figures:
    """`regress run` on three-node cases at `onnxruntime:all`, in CPU time."""
    folder, count = setting.new_folder("suite"), setting.scaled(1000)
    run("generate", f"-n{count}", "--nodes=3", "--dtypes=float32", "--out", folder / "cases")
    run("regress", "add", folder / "suite", folder / "cases", "--backend=onnxruntime:all")
    with metered() as cost:
        run("regress", "run", folder / "suite")
    bare_s = bare_seconds(map(read_case, (folder / "cases").iterdir()))
    yield Figure(f"{count:,} cases", f"{cost.cpu_s:.1f} s", f"bare: {bare_s:.1f} s")
