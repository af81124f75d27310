"""How much of inductor generated torch programs reach."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np

from benchmarks.figure import Figure, Figures, Setting
from tensorsmith.backends.compiler import parse_spec
from tensorsmith.backends.runner.workers import Workers
from tensorsmith.backends.torch.reach import operator_name
from tensorsmith.backends.torch.translation import translate
from tensorsmith.formats.torch.program import TorchProgram
from tensorsmith.graphgen.onnx.case import Case
from tensorsmith.graphgen.onnx.generate import generate as generate_graph
from tensorsmith.graphgen.options import GraphOptions

PROGRAMS, GRAPHS = 8000, 1000


def torch_operators(setting: Setting) -> Figures:
    """8,000 torch programs, with no feedback. An aten operator, with all its overloads as one, is
    reached if eager dispatches it, forward or backward, or if inductor lowers or decomposes it.
    Only the programs that are the first to dispatch an operator are compiled. The baseline is the
    translation of 1,000 ONNX graphs of ten nodes, in eager."""
    from tensorsmith.graphgen.torch.generate import generate
    from tensorsmith.graphgen.torch.profile import Options

    known, count = _inductors_operators(), setting.scaled(PROGRAMS)
    dispatched, compiled, seconds = set[str](), set[str](), 0.0
    with Workers() as workers:
        for index in range(count):
            started = time.process_time()
            source = generate(f"{setting.seed}/{index}", Options()).source
            seconds += time.process_time() - started
            if new := _dispatched_by_program(source) - dispatched:
                dispatched |= new
                outcome = workers.run(TorchProgram(source), parse_spec("torch,screen=true"))
                compiled |= {name.partition(".")[2] for name in outcome.rewrites}
    graphs = (
        generate_graph(setting.seed, i, GraphOptions()) for i in range(setting.scaled(GRAPHS))
    )
    translated = {name for case in graphs for name in _dispatched_by_graph(case)}
    reached = f"{len((dispatched | compiled) & known)} of {len(known):,}"
    yield Figure("aten operators in inductor's tables that are reached", reached)
    baseline = f"from ONNX: {len(translated & known)}"
    yield Figure("dispatched by eager", str(len(dispatched & known)), baseline)
    yield Figure("lowered or decomposed in those compiles", str(len(compiled & known)))
    yield Figure("CPU time to generate a program", f"{1000 * seconds / count:.0f} ms")


def _inductors_operators() -> set[str]:
    from torch._inductor.decomposition import decompositions
    from torch._inductor.lowering import lowerings

    return {
        operator_name(op) for op in (*lowerings, *decompositions) if str(op).startswith("aten.")
    }


@contextmanager
def _recording(names: set[str]) -> Iterator[None]:
    from torch.utils._python_dispatch import TorchDispatchMode

    class Recording(TorchDispatchMode):
        def __torch_dispatch__(self, op: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
            names.add(operator_name(op))
            return op(*args, **kwargs or {})

    with Recording():
        yield


def _dispatched_by_program(source: str) -> set[str]:
    import torch

    from tensorsmith.graphgen.torch.verification import loaded, quick_eager

    names: set[str] = set()
    with quick_eager(), loaded(source) as program:
        arguments = program.inputs()
        with _recording(names):
            outputs = torch.utils._pytree.tree_leaves(program.forward(*arguments))
        outputs = [y for y in outputs if y.requires_grad]
        gradients = [torch.ones_like(y) for y in outputs]
        if outputs:
            with _recording(names):
                torch.autograd.backward(outputs, gradients)
    return names


def _dispatched_by_graph(case: Case) -> set[str]:
    import torch

    def tensor(array: np.ndarray) -> Any:
        return torch.from_numpy(array.copy().view(f"u{array.itemsize}")).view(
            getattr(torch, array.dtype.name)
        )

    names: set[str] = set()
    with suppress(Exception):  # not every graph can be translated, or run
        translation = translate(case.model, ())
        program: dict[str, Any] = {"constants": [*map(tensor, translation.constants)]}
        exec(translation.source, program)
        arguments = [tensor(case.input_sets[0][name]) for name in case.input_names]
        with _recording(names):
            program["forward"](*arguments)
    return names
