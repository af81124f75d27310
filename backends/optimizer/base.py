"""A built-in graph optimiser, as a job sees it."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import ClassVar

from tensorsmith.backends.compiler import BLANK, Send, compiler_of
from tensorsmith.backends.onnx_compiler import OnnxCompiler
from tensorsmith.backends.optimizer.dependencies import INFERENCE, REFERENCE
from tensorsmith.backends.optimizer.evaluation import evaluated, with_shapes_checked
from tensorsmith.backends.outcome import Outcome
from tensorsmith.backends.project import Project
from tensorsmith.backends.spec import Spec
from tensorsmith.graphgen.program import Program

TEMPLATES = Path(__file__).with_name("templates")
# What follows these words of ONNX's checker describes one graph.
CHECKER_NOISE = (
    (r"(is not valid: ).*?\(op_type:\w+[^)]*\): (\[\w+\] )?", r"\1"),
    (r"(Inferred (?:shape and existing shape|elem type) differ\w*).*", r"\1"),
    (r"(topologically sorted|\(SSA\) form|is not an output of any node).*", r"\1"),
    (r"(?<=Graph output )'[^']*'|==> Context.*", BLANK),
)


class Optimizer(OnnxCompiler):
    is_extra, runs_programs, takes_containers = True, False, True
    domains, takes_strings = ("ai.onnx.ml",), True
    drops_unused_inputs = False  # by design
    keys = {"alone": (REFERENCE, INFERENCE)}  # noqa: RUF012
    calls: ClassVar[Mapping[str, Sequence[str]]] = {}  # by pass, the libraries that it relies on
    components = {"check": "invalid result"}  # noqa: RUF012
    message_noise = CHECKER_NOISE
    opt_outs = compiler_of(Spec("onnxruntime")).opt_outs  # it may fold constants there
    shared_templates = (TEMPLATES,)

    def submit(self, action: str, program: Program, spec: Spec, send: Send) -> Outcome:
        if spec.get("alone") == INFERENCE:
            return with_shapes_checked(send(action, spec), program)
        return evaluated(send(action, spec), program, self.drops_unused_inputs)

    def project_of(self, spec: Spec) -> Project:
        if not (alone := spec.get("alone")):
            return self.project
        return Project(alone, "onnx/onnx", keys={"alone": ""}, form="onnx-issue.md")

    def dependencies(self, spec: Spec, passes: Sequence[str]) -> dict[str, Spec]:
        names = (name for each in passes for name in self.calls.get(each, ()))
        return {name: spec.with_key("disable", None).with_key("alone", name) for name in names}
