"""Prints tensorsmith's figures as Markdown, each with its method and beside its baseline."""

import argparse
import inspect
import os
import tempfile
from importlib import metadata
from pathlib import Path

from benchmarks import aiming, endurance, findings, generation, oracle, speed
from benchmarks.bugs import bugs
from benchmarks.causes import causes
from benchmarks.deployed import deployed
from benchmarks.excuses import excuses
from benchmarks.figure import Setting
from benchmarks.gpu_sharing import gpu_sharing
from benchmarks.large_model import large_model, real_model
from benchmarks.node_tests import node_tests
from benchmarks.printed_relax import printed_relax
from benchmarks.probes import probes
from benchmarks.real_files import real_files
from benchmarks.reduction import reduction
from benchmarks.regressions import regressions
from benchmarks.repros import repros
from benchmarks.scaling import coordinator, scaling
from benchmarks.suite_repros import suite_repros
from benchmarks.suspects import suspects
from benchmarks.timing import timing
from benchmarks.tolerances import recall
from benchmarks.torch_fixed import torch_fixed
from benchmarks.torch_oracle import torch_recall
from benchmarks.torch_programs import torch_operators
from benchmarks.torch_python import torch_python
from benchmarks.torch_speed import torch_choice, torch_rate, torch_speed
from benchmarks.torch_training import torch_training
from benchmarks.tvm_speed import tvm_speed
from tensorsmith import machine

BENCHMARKS = {
    benchmark.__name__.replace("_", "-"): benchmark
    for benchmark in (
        *(bugs, regressions, suspects, causes, probes),
        *(
            generation.validity,
            generation.operators,
            generation.diversity,
            generation.generation,
            generation.solver,
        ),
        *(aiming.passes, aiming.focus, aiming.slowdowns),
        *(tvm_speed, torch_speed, torch_operators, torch_choice, torch_recall),
        *(torch_rate, torch_python, torch_fixed, printed_relax),
        *(torch_training, node_tests, oracle.precision, recall, excuses, timing),
        *(
            reduction,
            findings.merging,
            repros,
            suite_repros,
            large_model,
            real_model,
            deployed,
            real_files,
        ),
        *(speed.throughput, speed.start_up, speed.slow_compilers, speed.suite),
        *(scaling, coordinator, gpu_sharing),
        *(endurance.memory, endurance.kills, endurance.large_campaign),
    )
}
LIBRARIES = ("onnx", "onnxruntime", "apache-tvm", "torch", "z3-solver")


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", help=f"default: all of {', '.join(BENCHMARKS)}")
    parser.add_argument("--scale", type=float, default=1.0, help="on counts and lengths of time")
    parser.add_argument("--seed", type=int, default=1, help="of the campaigns")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the campaigns there")
    parser.add_argument("--model", type=Path, metavar="FILE", help="for real-model")
    parser.add_argument("--checkout", type=Path, metavar="DIR", help="for real-files")
    parser.add_argument("--only", action="append", default=[], help="a compiler to keep to")
    parser.add_argument("--older", type=Path, metavar="PYTHON", help="for torch-fixed")
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.names if name not in BENCHMARKS]:
        parser.error(f"there is no benchmark {unknown[0]}; choose from {', '.join(BENCHMARKS)}")
    versions = ", ".join(f"{name} {metadata.version(name)}" for name in LIBRARIES)
    print(f"{os.cpu_count()} cores of {machine.processor()}; {versions}.")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(arguments.keep or scratch).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        for name in arguments.names or BENCHMARKS:
            given = arguments.scale, arguments.seed, arguments.model, tuple(arguments.only)
            paths = arguments.checkout, arguments.older
            show(name, Setting(folder, *given, *paths))


def show(name: str, setting: Setting) -> None:
    print(f"\n## {name}\n\n{inspect.getdoc(BENCHMARKS[name])}\n")
    print("| what | result | baseline |\n| --- | --- | --- |", flush=True)
    for figure in BENCHMARKS[name](setting):
        print(f"| {' | '.join(figure)} |", flush=True)


if __name__ == "__main__":
    main()
