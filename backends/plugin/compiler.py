"""A user's back end, as a job sees it."""

import importlib.util
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tensorsmith.backends.compiler import Send, Spell, compiler_of
from tensorsmith.backends.onnx_compiler import OnnxCompiler
from tensorsmith.backends.optimizer.base import CHECKER_NOISE, TEMPLATES
from tensorsmith.backends.optimizer.evaluation import evaluated
from tensorsmith.backends.outcome import Outcome
from tensorsmith.backends.plugin.driver import PluginDriver, installed_backends, prepare_arguments
from tensorsmith.backends.spec import BUILT_IN, Spec
from tensorsmith.graphgen.errors import BadInput, suggestion
from tensorsmith.graphgen.program import Program

# A user's back end often wraps one of these, and then needs its variables and gives its messages.
WRAPPED = [compiler_of(Spec(name)) for name in ("tvm", "torch", "onnxruntime")]


class Plugin(OnnxCompiler):
    driver, shared_templates = PluginDriver, (TEMPLATES,)
    takes_containers = True
    pass_suffixes = "|".join(each.pass_suffixes for each in WRAPPED if each.pass_suffixes)
    thread_variables = tuple(name for each in WRAPPED for name in each.thread_variables)
    opt_outs = {k: v for each in WRAPPED for k, v in each.opt_outs.items()}
    message_noise = (*(rule for each in WRAPPED for rule in each.message_noise), *CHECKER_NOISE)
    message_synonyms = {k: v for each in WRAPPED for k, v in each.message_synonyms.items()}

    def validate(self, spec: Spec) -> None:
        """Only that it exists: its levels and keys are its worker's to check."""
        if spec.name.endswith(".py"):
            if not Path(spec.name).is_file():
                raise BadInput(f"the back end {spec.name} does not exist")
            return
        installed, parts = installed_backends(), spec.name.split(".")
        if spec.name in installed or spec.get("python") or spec.get("env.PYTHONPATH"):
            return  # only the worker can look there
        if all(part.isidentifier() for part in parts):
            found_here = Path(parts[0]).is_dir() or Path(f"{parts[0]}.py").is_file()
            if found_here or importlib.util.find_spec(parts[0]):
                return
        hint = suggestion(spec.name, [*BUILT_IN, *installed])
        raise BadInput(f"unknown back end {spec.name!r}. {hint} Yours is a .py file or a module.")

    def environment(self, scratch: Path) -> dict[str, str]:
        return {k: v for each in WRAPPED for k, v in each.environment(scratch).items()}

    def submit(self, action: str, program: Program, spec: Spec, send: Send) -> Outcome:
        return evaluated(send(action, spec), program)

    def repro_values(
        self, spec: Spec, program: Program, fixed_by: Sequence[str], spell: Spell
    ) -> dict[str, Any]:
        file = Path(spec.name).resolve() if spec.name.endswith(".py") else None
        home = file.parent if file else Path.cwd()
        paths = filter(None, (spec.get("env.PYTHONPATH") or "").split(os.pathsep))
        return {
            "backend_file": file and str(file),
            "search_folders": [str(folder.resolve()) for folder in (home, *map(Path, paths))],
            "user_arguments": prepare_arguments(spec.settings),
        }


COMPILER = Plugin()
