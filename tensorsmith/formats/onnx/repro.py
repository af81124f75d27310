"""A finding's `repro.py`: a script that needs only the compiler, onnx and numpy."""

import math
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from tensorsmith.backends.excerpts import excerpt
from tensorsmith.backends.onnxruntime.driver import OPTIMISATION_LEVELS, providers
from tensorsmith.backends.outcome import Status
from tensorsmith.backends.plugin.driver import prepare_arguments
from tensorsmith.backends.runner.workers import Workers, settings_of
from tensorsmith.backends.spec import Spec
from tensorsmith.backends.torch import settings as torch_settings
from tensorsmith.backends.torch.translation import translate
from tensorsmith.backends.tvm import passes as tvm_passes
from tensorsmith.backends.worker.driver import Driver, Settings, option_value
from tensorsmith.backends.worker.registry import DRIVERS
from tensorsmith.execute.trial import Result
from tensorsmith.finding import Finding
from tensorsmith.formats.onnx.expectation import Expectation
from tensorsmith.formats.onnx.literals import Arrays, model_text
from tensorsmith.graphgen.onnx.case import Case
from tensorsmith.oracles.verdict import Aspect
from tensorsmith.triage.repro.rendering import render

START_UP_S = {"tvm": 30, "torch": 120}  # a script pays for this, where a worker is warm
TVM_HELPERS = {"gpu-schedule": "gpu_schedules_for_the_cpu", "cuda-codegen": "compile_with_nvcc"}


def repro_files(
    finding: Finding,
    result: Result,
    case: Case,
    expectations: Sequence[Sequence[Expectation]],
    workers: Workers,
) -> dict[str, bytes]:
    """`case` is the result's own, or its equivalent: the one that disagreed, or a race's rival."""
    arrays, race = Arrays(), result.race
    if race:
        script = _script(
            finding,
            result,
            result.case,
            (),
            workers,
            arrays,
            **_race_values(finding, result, case, workers, arrays),
        )
    else:
        script = _script(finding, result, case, expectations, workers, arrays)
    stored = {"arrays.npz": arrays.npz()} if arrays.stored else {}
    return {"repro.py": script.encode(), **stored}


def _script(
    finding: Finding,
    result: Result,
    case: Case,
    expectations: Sequence[Sequence[Expectation]],
    workers: Workers,
    arrays: Arrays,
    **overrides: Any,
) -> str:
    spec, evidence = result.spec, result.verdict.evidence
    calls = [
        (
            {name: arrays.source(inputs[name]) for name in case.input_names},
            [_spelled(output, arrays) for output in (expectations[number] if expectations else ())],
        )
        for number, inputs in enumerate(case.input_sets)
    ]
    pythons = [
        spec.get("python"),
        result.race and result.race.rival and result.race.rival.get("python"),
    ]
    values = {
        "finding": finding,
        "spec": spec,
        "case": case,
        "model_text": model_text(case.model),
        "model_file": "model.onnx" if case is result.case else "equivalent/model.onnx",
        "calls": calls,
        "arrays": arrays,
        "check": bool(expectations),
        "conduct": evidence is not None and evidence.aspect is Aspect.CONDUCT,
        "flaw": result.flaw,
        # Another interpreter may have only ONNX Runtime and numpy.
        "without_onnx": spec.name == "onnxruntime" and any(pythons) and not arrays.needs_ml_dtypes,
        "watch": _limits_to_watch(result, workers),
        "entry_point": workers.describe(spec).entry_point,
        "environment": spec.environment,
        "race": None,
        "as_rival": False,
        **_compiler_values(finding, spec, case, arrays),
    }
    return render(f"{spec.name if spec.is_builtin else 'user'}.py", **values | overrides)


def _race_values(
    finding: Finding, result: Result, rival_case: Case, workers: Workers, arrays: Arrays
) -> dict[str, Any]:
    race, evidence, spec = result.race, result.verdict.evidence, result.spec
    assert race and evidence
    if race.rival is None:
        limit = max(race.bar.floor_s, race.bar.threshold * (evidence.expected or 0))
        return {"race": {"compile_limit": round(limit, 2)}}
    rival = race.rival_of(spec)
    source = _script(
        replace(finding, cure=()),
        replace(result, spec=rival),
        rival_case,
        (),
        workers,
        arrays,
        as_rival=True,
        own_model=rival_case is not result.case,
    )
    is_elsewhere = (rival.get("python"), rival.environment) != (
        spec.get("python"),
        spec.environment,
    )
    python = rival.get("python")
    return {
        "race": {
            "compile_limit": None,
            "rival": f"with {result.rewrite}" if result.rewrite else str(rival),
            "source": source,
            # A script also times the conversions around a call, which thin the ratio out.
            "limit": round((1 + race.bar.threshold) / 2, 2),
            "is_elsewhere": is_elsewhere,
            "python": str(Path(python).expanduser().absolute()) if python else sys.executable,
            "environment": rival.environment,
        }
    }


def _spelled(output: Expectation, arrays: Arrays) -> tuple[str, str, str | None, str | None]:
    low, high = (
        None if a is None else arrays.source(np.asarray(a)) for a in (output.low, output.high)
    )
    return output.name, arrays.source(np.asarray(output.expected)), low, high


def _limits_to_watch(result: Result, workers: Workers) -> dict[str, int] | None:
    if result.outcome.status not in (Status.CRASH, Status.HANG) and not result.flaw:
        return None
    name = result.spec.name
    seconds = (workers.timeout or DRIVERS.get(name, Driver).TIMEOUT_S) + START_UP_S.get(name, 3)
    ran_out = "memory limit" in result.outcome.message
    return {"seconds": math.ceil(seconds), "memory": workers.memory if ran_out else 0}


def _compiler_values(finding: Finding, spec: Spec, case: Case, arrays: Arrays) -> dict[str, Any]:
    settings = settings_of(spec)
    match spec.name:
        case "onnxruntime":
            return {
                "ort_level": OPTIMISATION_LEVELS[spec.level or "all"],
                "option_value": option_value,
                "providers": providers(spec.get("provider"), spec.gpu, settings.tf32),
                "reload": spec.get("reload") != "no" and spec.get("reload"),
            }
        case "tvm":
            return _tvm_values(settings)
        case "torch":
            return _torch_values(finding, settings, case, arrays)
    file = Path(spec.name).resolve() if spec.name.endswith(".py") else None
    return {
        "backend_file": file and str(file),
        "search_folder": str(file.parent if file else Path.cwd()),
        "user_arguments": prepare_arguments(settings),
    }


def _torch_values(
    finding: Finding, settings: Settings, case: Case, arrays: Arrays
) -> dict[str, Any]:
    program = translate(case.model, settings.listed("spelling"))
    imports, _, functions = program.source.partition("\n\n\n")
    dtypes = [array.dtype.name for array in case.input_sets[0].values()]
    compares = settings.keys.get("grad") == "true" and settings.level != "eager"
    return {
        "torch_imports": imports[imports.index("import torch") :],
        "torch_source": functions.strip(),
        "torch_constants": [arrays.source(array) for array in program.constants],
        "arguments": torch_settings.compile_arguments(settings),
        "cure_options": torch_settings.inductor_options(Settings(disabled=finding.cure)),
        "cuda_flags": torch_settings.cuda_flags(settings.tf32),
        "gradients": excerpt("torch_gradients").functions if compares else "",
        "roundoff": torch_settings.coarsest_roundoff(settings, program.source, dtypes),
    }


def _tvm_values(settings: Settings) -> dict[str, Any]:
    steps = tvm_passes.enabled_steps(settings)
    helpers = excerpt("tvm_schedule") if steps else None
    if settings.level in TVM_HELPERS:
        helpers = excerpt("tvm_gpu", "cuda_target", TVM_HELPERS[settings.level])
    elif settings.gpu is not None:
        helpers = excerpt("tvm_gpu", "cuda_target")
    names = tvm_passes.enabled_passes(settings)
    return {
        "tvm_passes": [(name, tvm_passes.USUAL_ARGUMENTS.get(name, ())) for name in names],
        "steps": steps,
        "helpers": helpers,
        "llvm_target": tvm_passes.llvm_target(settings),
        "arch": settings.keys.get("arch", tvm_passes.DEFAULT_ARCH),
        "options": {name: option_value(text) for name, text in settings.options.items()},
    }
