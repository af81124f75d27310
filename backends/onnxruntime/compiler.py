"""ONNX Runtime, as a job sees it."""

import re
from collections.abc import Sequence
from contextlib import suppress
from math import prod
from random import Random
from typing import Any

from tensorsmith.backends.build import Build
from tensorsmith.backends.compiler import BLANK, Releases, Spell
from tensorsmith.backends.onnx_compiler import OnnxCompiler
from tensorsmith.backends.onnxruntime import GPU_SETTINGS
from tensorsmith.backends.onnxruntime.allowances import ALLOWANCES
from tensorsmith.backends.onnxruntime.driver import OPTIMISATION_LEVELS, OrtDriver, providers
from tensorsmith.backends.outcome import Outcome
from tensorsmith.backends.project import Project
from tensorsmith.backends.random_options import RandomOptions
from tensorsmith.backends.spec import Spec
from tensorsmith.backends.worker.driver import option_value
from tensorsmith.graphgen.errors import BadInput, Unevaluable, Unrunnable
from tensorsmith.graphgen.onnx.case import Case
from tensorsmith.graphgen.onnx.dtypes import FLOAT32
from tensorsmith.graphgen.onnx.graph import all_nodes, read_model
from tensorsmith.graphgen.onnx.reference.limited import largest_tensor
from tensorsmith.graphgen.program import Program

QUANTISED = re.compile(r"[Qq]uant|Integer|^Q[A-Z]")  # in the name of an operator
WIDENED = re.compile(r"\(InsertedPrecisionFreeCast_\w*\) of node|input type has 32 bits")
UNREAD = "Cannot parse data from external tensors"
THREADS = "option.intra_op_num_threads"
MANY_THREADS, THREADED_ELEMENTS = ("4", "2", "8"), 1000  # for a tensor of so many elements
MORE_THREADS = ("3", "6", "12", "16")  # for a single model, as a race may show in few runs
FEW_NODES = 20  # a larger model is dear to judge, so it is tried with one count of threads
# How it plans memory, splits work and saves a model: each key's chance and values.
RANDOM_OPTIONS = {
    "option.enable_mem_pattern": (0.3, ("false",)),
    "option.enable_cpu_mem_arena": (0.2, ("false",)),
    "option.session.disable_prepacking": (0.3, ("1",)),
    THREADS: (0.1, ("2", "3", "4")),
    "reload": (0.1, ("onnx", "ort")),
}


class CpuOptions(RandomOptions):
    def drawn(self, spec: Spec, build: Build, random: Random, program: Program) -> Spec:
        """None on another provider, whose compiled nodes cannot be saved."""
        if not _is_on_the_cpu(spec):
            return spec
        if _is_worth_threads(program) and random.random() < 0.6:
            spec = spec.with_default(THREADS, random.choice(MANY_THREADS))
        drawn = super().drawn(spec, build, random, program)
        # A saved model still refers to the external weights, which are in another folder.
        return drawn.without_keys(["reload"]) if program.path and not spec.get("reload") else drawn

    def attempts(self, spec: Spec, build: Build, program: Program) -> list[Spec]:
        """Each count of threads splits the work in another way, and gives a race another chance."""
        if not (_is_on_the_cpu(spec) and (_is_worth_threads(program) or _grows_large(program))):
            return [spec]
        assert isinstance(program, Case)
        counts: Sequence[str] = MANY_THREADS[:1]
        if program.node_count <= FEW_NODES:
            counts = (*MANY_THREADS, *MORE_THREADS)
        return [spec, *(spec.with_default(THREADS, count) for count in counts)]


def _is_on_the_cpu(spec: Spec) -> bool:
    return spec.gpu is None and not spec.get("provider")


def _is_worth_threads(program: Program) -> bool:
    if not isinstance(program, Case):
        return False
    fed = (x.size for inputs in program.input_sets for x in inputs.values())
    stored = (prod(tensor.dims) for tensor in program.model.graph.initializer)
    return max((*fed, *stored), default=0) >= THREADED_ELEMENTS


def _grows_large(program: Program) -> bool:
    """Whether a node makes such a tensor. A campaign does not ask, since that costs a run."""
    if isinstance(program, Case):
        with suppress(Unevaluable, Unrunnable):
            size = largest_tensor(read_model(program.model), program.input_sets)
            return size >= THREADED_ELEMENTS * FLOAT32.itemsize
    return False


class OnnxRuntime(OnnxCompiler):
    driver = OrtDriver
    keys = {"provider": (), "reload": ("onnx", "ort", "no"), "fallback": ("true", "false")}
    options = CpuOptions(RANDOM_OPTIONS, everyday=(THREADS,))
    releases = Releases("onnxruntime", older_need=((1, 19), "numpy<2"))
    project = Project(
        "ONNX Runtime",
        "microsoft/onnxruntime",
        levels={level: f"`{name}`" for level, name in OPTIMISATION_LEVELS.items()},
        keys={"provider": "{}", "reload": "saved as {} and loaded again", "fallback": ""},
    )
    thread_key, gpu_keys = THREADS, ("provider", "fallback")
    gpu_variants = (("fallback", "true"),)  # only so does it copy between devices
    pass_suffixes = r"(?<=Fusion)L\d$|_CPUExecutionProvider$"
    rejects = ("shared names",)
    is_quick = takes_containers = takes_strings = True
    domains = ("ai.onnx.ml", "com.microsoft")
    opt_outs = {"ORT_DISABLE_TELEMETRY": "1"}  # or it reports on each model to Microsoft
    allowances = ALLOWANCES
    components = {"reload": "saved model"}
    nesting_words = (
        r"Node \([^()]*\) Op \((Loop|Scan|If)\) \[\w+\] Graph attribute inferencing failed: "
        r"|Non-zero status code returned while running (Loop|Scan|If) node\. .*? Status Message: "
    )
    message_noise = (
        (r"Name:'[^']*'", "Name:#"),
        (r"^\[ONNXRuntimeError\].*? (\w+\.(?:cc|h))(?::\d+)? ", r"\1 "),  # kernels share code
        (r"^(\w+\.(?:cc|h) \w+)\(\w+\) was false.*", r"\1"),  # one check, of any operand
        (r"In Node, \(.*?\) -> \(.*?,\) ,", "In a node,"),  # with its tensors' names and types
        (r"'[^' ]+'(?= has been used as output)", BLANK),
        (
            r"(?:Could not find an implementation|Failed to find kernel) (for \w+).*",
            r"no kernel \1",
        ),
    )
    # One fault of a pass, in the words of whichever part then trips over it.
    message_synonyms = {
        "a node that is still needed was removed": (
            r"is not a graph input, initializer, or output of a previous node"
            r"|Failed to find node output or a constant initializer"
            r"|Graph output \(.*\) does not exist"
        ),
        "a kernel for one scale was given several": (
            r"(?i)IsScalarOr1ElementVector\(|(scale|zero.point)[\w ]* must be a scalar"
        ),
    }

    def validate(self, spec: Spec) -> None:
        super().validate(spec)
        device, provider = spec.get("device"), spec.get("provider")
        if device and provider and (provider in GPU_SETTINGS["provider"]) != (device != "cpu"):
            raise BadInput(f"provider={provider} does not run on device={device}; give one of them")

    def known_cause(self, program: Program, outcome: Outcome, fixed_by: Sequence[str]) -> str:
        """It computes float16 nodes in float32, by a step that cannot be switched off."""
        if UNREAD in outcome.message:  # in the words of whichever operator needs a value
            return "shape inference reads no external file"
        has_halves = "float16" in program.dtypes and not fixed_by and outcome.stage != "run"
        return "float16 is widened" if has_halves and WIDENED.search(outcome.message) else ""

    def repro_values(
        self, spec: Spec, program: Program, fixed_by: Sequence[str], spell: Spell
    ) -> dict[str, Any]:
        assert isinstance(program, Case)
        ops = {node.op_type for node in all_nodes(program.model.graph)}
        ops.update(node.op_type for function in program.model.functions for node in function.node)
        return {
            "is_quantised": any(map(QUANTISED.search, ops)),
            "has_qdq_matmul": "DequantizeLinear" in ops and not ops.isdisjoint({"MatMul", "Gemm"}),
            "ort_level": OPTIMISATION_LEVELS[spec.level or "all"],
            "option_value": option_value,
            "providers": providers(spec.get("provider"), spec.gpu, spec.settings.tf32),
            "reload": spec.get("reload") != "no" and spec.get("reload"),
        }


COMPILER = OnnxRuntime()
