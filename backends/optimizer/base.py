"""A built-in graph optimiser, as a job sees it."""

from pathlib import Path

from tensorsmith.backends.compiler import BLANK, Send, compiler_of
from tensorsmith.backends.onnx_compiler import OnnxCompiler
from tensorsmith.backends.optimizer.evaluation import evaluated
from tensorsmith.backends.outcome import Outcome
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
    is_extra, runs_programs = True, False
    drops_unused_inputs = False  # by design
    components = {"check": "invalid result"}  # noqa: RUF012
    message_noise = CHECKER_NOISE
    opt_outs = compiler_of(Spec("onnxruntime")).opt_outs  # it may fold constants there
    shared_templates = (TEMPLATES,)

    def submit(self, action: str, program: Program, spec: Spec, send: Send) -> Outcome:
        return evaluated(send(action, spec), program, self.drops_unused_inputs)
