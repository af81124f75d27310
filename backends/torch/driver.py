"""torch.compile, on a torch program or on the translation of an ONNX graph."""

import ast
import linecache
import os
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property, partial
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ...graphgen import faults
from ...graphgen.torch import WORKER_VARIABLE
from ...graphgen.torch.program import archive
from ...graphgen.torch.program.imports import leading_imports
from ..worker.driver import (
    ENVIRONMENT,
    Defaults,
    Driver,
    Executable,
    OwnPattern,
    Refusal,
    Request,
    Settings,
    Unusable,
    require_known,
)
from ..worker.fingerprint import fingerprint
from ..worker.forking import in_a_copy, is_safe_to_fork
from ..worker.wire import Tensor
from . import cuda
from .cache import keep_warm_up
from .graph_cache import GraphCache
from .messages import UNCOMPILED, brief, is_refusal, unwrapped, without_the_graph
from .probing import hide_probes_from_dynamo
from .screen.screen import Screen
from .settings import (
    BACKENDS,
    DYNAMO,
    OPTIONAL_PASSES,
    SUBSYSTEMS,
    compile_arguments,
    export_arguments,
    inductor_options,
    shares_a_process,
    writes_a_cpp_wrapper,
)
from .triton import level as triton
from .watch import PatternWatch

PROGRAM_FILE = "<program>"
RECOMPILE_LIMIT = 32
NO_SCREEN = "its screen does not work, so every test runs on stock"


class Question(NamedTuple):
    module: str  # with `answer(question, program, details) -> (report, tensors)`
    # Not where the generator has a worker of its own, or runs only programs that change nothing.
    needs_a_process: bool = True


TEST = Question(".session")
QUESTIONS = {
    "envelope": Question("...oracles.torch.envelope"),
    "generate": Question(".generating", needs_a_process=False),
    "mutate": Question(".generating", needs_a_process=False),
    "approaches": Question(".generating", needs_a_process=False),
    "direct": Question(".generating", needs_a_process=False),
    "python": Question(".generating_python", needs_a_process=False),
    "nudge": Question(".generating_python"),
    "capture": Question(".capture.queries"),
    "repeatability": Question(".reporting"),
    "float64": Question(".reporting"),
}
# Many compiles import these, which each test's process would otherwise do anew.
LAZY_IMPORTS = ("sympy.physics.units", "torch.distributed.tensor.experimental", "networkx")
Function = Callable[..., Any]


class TorchDriver(Driver):
    LEVELS = ("eager", DYNAMO, "aot_eager", "inductor", triton.LEVEL, "max-autotune")
    USUAL_LEVELS = ("inductor",)
    DEFAULTS = Defaults(
        "inductor", kept=("spelling", "grad", "export"), reset=(("dynamic", "auto"),)
    )
    INSTALL = 'From the checkout: pip install ".[torch]"'
    FORKS = COMPILES_ON_THE_DEVICE = True
    PROBED = tuple(
        f"torch.{name}"
        for name in (
            *("_decomp", "_dynamo", "_export", "_functorch", "_guards", "_higher_order_ops"),
            *("_inductor", "_meta_registrations", "_prims", "_prims_common", "_refs"),
            *("_subclasses", "export", "fx", "utils._sympy"),
        )
    )

    def __init__(self, name: str) -> None:
        self.interpreter = triton.Interpreter()
        import torch

        warnings.simplefilter("ignore")
        with suppress(ImportError):  # inductor uses it if it can, and its thread forbids a fork
            import_module("tqdm").tqdm.monitor_interval = 0
        torch.set_grad_enabled(False)
        self.torch = torch
        self.device, self.has_a_gpu = torch.device("cpu"), False
        self.lay_out: Function | None = None  # the current program's, for its inputs
        self.cache = GraphCache()
        self.screen = Screen()
        self.session: Any = None  # of the latest torch program

    def use_gpu(self, number: int) -> str:
        self.interpreter.leave_triton_to_a_gpu()
        from ...graphgen.torch.program import device

        self.device, name = cuda.opened(number)
        self.has_a_gpu = True
        device.use(self.device.type)
        return name

    @property
    def lacks_the_toolkit(self) -> bool:
        return self.has_a_gpu and not cuda.has_toolkit()

    def describe(self) -> dict[str, Any]:
        folder = Path(self.torch.__file__).parent
        is_tested = WORKER_VARIABLE not in os.environ
        options = import_module("torch._inductor").list_options()
        defaults = import_module("torch._inductor.config").get_config_copy()
        notes = [triton.MISSING] * (not triton.is_installed())
        return {
            "version": str(self.torch.__version__),
            "path": str(folder),
            "fingerprint": fingerprint(folder) if is_tested else "",
            "levels": self.LEVELS,
            "usual_levels": self.USUAL_LEVELS,
            "side_levels": [triton.LEVEL],
            "extra_levels": [triton.LEVEL] * (triton.is_installed() and not self.has_a_gpu),
            "notes": notes + [cuda.NO_TOOLKIT] * self.lacks_the_toolkit,
            "passes": [name for name, its in SUBSYSTEMS.items() if {*its} <= {*options}],
            "extra_passes": OPTIONAL_PASSES,
            "options": options,
            "switches": {name: value for name, value in defaults.items() if type(value) is bool},
            "watched": [],  # its patterns are listed after its warm-up
            "reports_patterns": True,
        }

    def allow_for_probes(self) -> None:
        hide_probes_from_dynamo()

    def patterns(self) -> Sequence[OwnPattern]:
        from .patterns import listed

        return in_a_copy(listed) if is_safe_to_fork() and not self.has_a_gpu else listed()

    def check(self, settings: Settings) -> None:
        if settings.level == triton.LEVEL:
            self.interpreter.check(settings.gpu)
        require_known("pass", settings.disabled, list(SUBSYSTEMS))
        require_known("pass", settings.listed("passes"), OPTIONAL_PASSES)
        if options := inductor_options(settings):
            import torch._inductor

            require_known("option", options, torch._inductor.list_options())
            torch.compile(abs, options=options)  # checks their types
        if self.lacks_the_toolkit and writes_a_cpp_wrapper(settings):
            raise Unusable(cuda.NO_TOOLKIT)

    @cached_property
    def watch(self) -> PatternWatch:
        return PatternWatch()

    def warm_up(self, settings: Settings) -> None:
        level = settings.level
        if WORKER_VARIABLE in os.environ:
            from . import generating

            generating.warm_up()
        if level == "eager":
            self.prove_the_gpu(settings)
            return
        import torch._dynamo
        import torch._inductor.config

        torch._dynamo.config.suppress_errors = False
        torch._dynamo.config.recompile_limit = RECOMPILE_LIMIT
        torch._dynamo.config.fail_on_recompile_limit_hit = True
        self.warnings = keep_warm_up()
        for name in LAZY_IMPORTS:
            with suppress(ImportError):
                import_module(name)
        self.cache.empty()
        try:
            self.interpreter.switch(level == triton.LEVEL)
            self.compiled(lambda x: x + 1, Settings(level), [[self.ones(64)]])
        except Exception as error:
            # Such as a missing C++ compiler, which would otherwise make every test a finding.
            raise Unusable(f"{level} cannot compile x + 1: {self.explain(error)}") from error
        self.interpreter.switch(False)
        self.prove_the_gpu(settings)
        prove = self.screen.prove_for_dynamo if level in BACKENDS else self.screen.prove
        if self.is_screened(settings) and (problem := prove()):
            self.warnings = [*self.warnings, f"{NO_SCREEN}. {problem}"]
        self.cache.keep_all_but_graphs()
        # It has copied the table of decompositions, which a program may yet add to.
        import_module("torch._inductor.decomposition").fast_random_decomps.cache_clear()

    def ones(self, count: int) -> Any:
        return self.torch.ones(count, device=self.device)

    def prove_the_gpu(self, settings: Settings) -> None:
        """Or else every program that makes a tensor would be an error."""
        if not self.has_a_gpu:
            return
        problem = f"{settings.level} does not keep a program's own tensors on {self.device}"
        try:
            forward, x = self.load(cuda.PROOF, ()), self.ones(2)
            if settings.level != "eager":
                forward = self.compiled(forward, Settings(settings.level), [[x]])
            forward(x)
            self.synchronise()
        except Exception as error:
            raise Unusable(f"{problem}: {self.explain(error)}") from error

    def is_screened(self, settings: Settings) -> bool:
        has_one = settings.level in (*BACKENDS, "inductor", triton.LEVEL) and settings.gpu is None
        return has_one and settings.keys.get("screen") == "true"

    def runs_code(self, format: str, question: str | None, program: bytes) -> bool:
        return format == "torch" and QUESTIONS.get(question or "", TEST).needs_a_process

    def preload(self, program: bytes, question: str | None) -> None:
        import_module(QUESTIONS.get(question or "", TEST).module, __package__)
        for statement in leading_imports(archive.extract(program)):
            try:
                exec(compile(ast.Module([statement], []), PROGRAM_FILE, "exec"), {})
            except Exception:  # the program will meet it again, and be told where
                return

    def compile(self, request: Request) -> Executable:
        self.prepare(request)
        build = self.observe if request.format == "torch" else self.translated
        if request.settings.level == "eager":
            return build(request)
        if not request.details.get("warm"):
            self.cache.empty()
        if self.has_a_gpu:  # no fork forgets its kernels, whose files may now be gone
            import_module("torch._inductor.utils").clear_caches()
        executable = build(request)
        request.is_cached = self.cache.holds_a_graph
        return executable

    def translated(self, request: Request) -> Executable:
        eager = forward = self.load(request.program.decode(), request.constants)
        examples = [[self.to_native(tensor) for tensor in given] for given in request.input_sets]
        if request.settings.level != "eager":
            try:
                forward = self.compiled(eager, request.settings, examples)
            finally:
                request.rewrites += self.watch.rewrites()
        return lambda inputs: forward(*inputs)

    def observe(self, request: Request) -> Executable:
        """A torch program is compiled by calling it, so all of its test happens here."""
        from .session import OpenProgram

        self.session = OpenProgram(request)
        if self.has_a_gpu and "slot" not in request.details:  # as in a new process
            self.torch._dynamo.reset()
        if request.settings.level == "eager":
            return self.session.eager()
        if shares_a_process(
            request.settings.level, archive.extract(request.program)[archive.PROGRAM_FILE]
        ):
            request.report = {"fails_in_eager": True}
            self.session.observe_eager_first()
            self.synchronise()  # a kernel of eager's may fail long after its launch
            request.report = {}
        try:
            run = self.session.compiled(partial(self.wrapped, settings=request.settings))
        finally:
            request.rewrites += [*self.watch.rewrites(), *self.watch.reach.names()]
        is_exported = export_arguments(request.settings) is not None
        request.report = {"is_uncompiled": not (is_exported or self.has_compiled(request.settings))}
        return run

    def call(self, executable: Any, request: Request) -> Sequence[Sequence[Tensor]]:
        if request.format == "torch":
            seen = filter(None, [executable.seen, self.session.seen_in_eager])
            return [each.encoded() for each in seen]
        return super().call(executable, request)

    def timeable(self, executable: Any, request: Request) -> Callable[[], object]:
        if request.format == "torch":
            arguments = executable.instance.inputs()
            return lambda: (executable(arguments), self.synchronise())  # type: ignore[func-returns-value]
        return super().timeable(executable, request)

    def query(self, question: str, request: Request) -> Sequence[Sequence[Tensor]]:
        if question == ENVIRONMENT:
            request.report["account"] = import_module(
                "torch.utils.collect_env"
            ).get_pretty_env_info()
        if question not in QUESTIONS:
            return super().query(question, request)
        from ...graphgen.torch.program.isolation import isolated

        self.prepare(request)
        with faults.as_ours(Refusal), isolated():
            answer = import_module(QUESTIONS[question].module, __package__).answer
            request.report, tensors = answer(question, request.program, request.details)
        return [tensors]

    def clean_up(self) -> None:
        if self.session:
            self.session.close()
            self.session = None

    def prepare(self, request: Request) -> None:
        self.clean_up()
        if self.is_screened(request.settings) and request.settings.level in BACKENDS:
            self.screen.switch_for_dynamo()
        else:
            self.screen.switch(self.is_screened(request.settings))
        self.interpreter.switch(request.settings.level == triton.LEVEL)
        if self.has_a_gpu:
            cuda.set_precision(request.settings.tf32)

    def load(self, source: str, constants: Sequence[Tensor]) -> Function:
        from ...graphgen.torch.program.device import with_the_device

        source, self.lay_out = with_the_device(source), None
        linecache.cache[PROGRAM_FILE] = (len(source), None, source.splitlines(True), PROGRAM_FILE)
        program: dict[str, Any] = {"__name__": "program"}
        program["constants"] = [self.to_native(tensor) for tensor in constants]
        exec(compile(source, PROGRAM_FILE, "exec"), program)
        self.lay_out = program.get("lay_out")
        return program["forward"]

    def compiled(self, eager: Function, settings: Settings, examples: list[list[Any]]) -> Function:
        function = self.wrapped(eager, settings, "onnx")
        for inputs in examples:  # the first call with each shape is the one that compiles
            function(*inputs)
        was_traced = self.torch._dynamo.eval_frame._debug_get_cache_entry_list(eager)
        if not (was_traced and self.has_compiled(settings)):
            raise Refusal(UNCOMPILED)
        return function

    def wrapped(self, eager: Function, settings: Settings, format: str = "torch") -> Function:
        """Dynamo forgets all that it compiled before."""
        self.torch._dynamo.reset()
        self.torch._dynamo.utils.counters.clear()
        self.watch.clear()
        if (arguments := export_arguments(settings)) is not None:
            from .export import aot_tested

            if format != "torch":
                raise Refusal("export=true is for torch programs")
            return aot_tested(eager, **arguments)
        return self.torch.compile(eager, **compile_arguments(settings, format))

    def has_compiled(self, settings: Settings) -> bool:
        counters = self.torch._dynamo.utils.counters
        if settings.level == DYNAMO:
            return bool(counters["stats"]["unique_graphs"])
        return bool(counters["aot_autograd"]["ok"]) and not counters["aot_autograd"]["not_ok"]

    def synchronise(self) -> None:
        if self.has_a_gpu:
            cuda.synchronise(self.device)

    def to_native(self, tensor: Tensor) -> Any:
        native = self.torch.from_numpy(tensor.data)
        native = native.view(getattr(self.torch, tensor.dtype)) if tensor.is_bits else native
        native = native.to(self.device, copy=True)
        return self.lay_out(native) if self.lay_out else native

    def from_native(self, value: Any) -> Tensor:
        dtype = str(value.dtype).removeprefix("torch.")
        if dtype.startswith(("bfloat", "float8")):
            value = value.view(self.torch.uint16 if dtype == "bfloat16" else self.torch.uint8)
        return Tensor(dtype, np.array(value.numpy(force=True), order="C"))

    def is_refusal(self, error: BaseException, request: Request) -> bool:
        return is_refusal(error) or self.interpreter.is_at_fault(error)

    def cause_of(self, error: BaseException, request: Request) -> BaseException:
        """The published ids of ONNX graphs' errors rest on the whole message."""
        return unwrapped(error) if request.format == "torch" else error

    def explain(self, error: BaseException) -> str:
        message = super().explain(error)
        return brief(without_the_graph(message) if self.session else message)
