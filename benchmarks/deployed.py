"""Judging the models that people deploy."""

from importlib.util import find_spec

from benchmarks.command import metered, run
from benchmarks.deployed_models import MODELS
from benchmarks.figure import FAULTY, Figure, Figures, Setting

SPOILT = f"{FAULTY}/spoilt_layer.py"
BACKENDS = {
    "ONNX Runtime": "onnxruntime",
    "zeros": f"{SPOILT},env.OUTPUTS=0",
    "one layer 20% off": f"{SPOILT},env.WEIGHTS=1.2",
}


def deployed(setting: Setting) -> Figures:
    """`check` on seven real models: with ONNX Runtime at every level, and with two faults planted
    in it. Times are CPU time. The models are downloaded, which needs the extra `benchmarks`."""
    if not find_spec("huggingface_hub"):
        yield Figure("not run", 'pip install ".[benchmarks]"')
        return
    for name, write in MODELS.items():
        write(folder := setting.new_folder("deployed"))
        results: list[str] = []
        for label, backend in BACKENDS.items():
            with metered() as cost:
                tests = run("check", folder, f"--backend={backend}")
            verdicts = "/".join(dict.fromkeys(test["verdict"] for test in tests))
            share = f", {min(test['judged'] for test in tests):.0%} judged" * (not results)
            results.append(f"{label}: {verdicts}{share}, {cost.cpu_s:.0f} s")
        yield Figure(name, results[0], "; ".join(results[1:]))
