"""Random spellings of an ONNX graph, and random settings of inductor."""

from random import Random

from tensorsmith.backends.build import Build
from tensorsmith.backends.random_options import RandomOptions
from tensorsmith.backends.spec import Spec
from tensorsmith.backends.torch import program_options
from tensorsmith.backends.torch.cuda import NO_TOOLKIT
from tensorsmith.backends.torch.settings import SWITCH_KEYS
from tensorsmith.backends.torch.translation.idioms import IDIOMS
from tensorsmith.graphgen.clues import Clues
from tensorsmith.graphgen.onnx.case import Case
from tensorsmith.graphgen.onnx.graph import all_nodes
from tensorsmith.graphgen.program import Program
from tensorsmith.graphgen.torch.program.archive import PROGRAM_FILE

# At most one trait of each group, with the chance of any. Views hide patterns, so they are rare.
GROUPS = (
    (0.6, ("literals", "literals", "tensors")),
    (0.6, ("arange", "arange", "globals")),
    (0.5, ("indexing",)),
    (0.5, ("methods", "functions")),
    (0.35, ("inplace",)),
    (0.15, ("views",)),
    (0.4, ("transposed", "sliced", "channels_last")),
    (0.2, ("closures",)),
    (0.2, ("containers",)),
    (0.2, ("branches",)),
    (0.3, ("loops", "breaks")),
    (0.6, ("idioms",)),
)
# Between them they hold every trait.
FIXED_SPELLINGS = (
    "literals+arange+indexing+methods+inplace+transposed+containers+loops",
    "tensors+functions+views+channels_last+closures",
    "globals+sliced+branches+breaks",
    "idioms",
)


class TorchOptions(RandomOptions):
    def drawn(self, spec: Spec, build: Build, random: Random, program: Program) -> Spec:
        if not isinstance(program, Case):
            source = program.files()[PROGRAM_FILE].decode()
            return program_options.randomised(spec, build, random, source)
        traits = [random.choice(group) for chance, group in GROUPS if random.random() < chance]
        spec = spec.with_default("spelling", _usable(traits, spec))
        if spec.level != "eager" and random.random() < 0.2:
            spec = spec.with_default("dynamic", "true")
        can_wrap = spec.level in ("inductor", "max-autotune") and NO_TOOLKIT not in build.notes
        if can_wrap and random.random() < 0.1:
            spec = spec.with_default("option.cpp_wrapper", "true")
        return spec

    def aimed(self, spec: Spec, build: Build, random: Random, clues: Clues) -> Spec:
        return program_options.aimed(spec, build, random, clues)

    def within(self, spec: Spec, build: Build) -> Spec:
        for key in SWITCH_KEYS:
            spec = spec.with_list(key, (name for name in spec.listed(key) if name in build.options))
        return spec

    def attempts(self, spec: Spec, build: Build, program: Program) -> list[Spec]:
        """The plainest comes first."""
        if not isinstance(program, Case):
            return [spec]
        graph = program.model.graph
        dims = (dim for value in graph.input for dim in value.type.tensor_type.shape.dim)
        is_symbolic = spec.level != "eager" and not all(dim.HasField("dim_value") for dim in dims)
        dynamic = [spec.with_default("dynamic", "true")] if is_symbolic else []
        spellings = (_usable(spelling.split("+"), spec) for spelling in FIXED_SPELLINGS)
        if IDIOMS.keys().isdisjoint(node.op_type for node in all_nodes(graph)):
            spellings = (traits for traits in spellings if traits != "idioms")
        return [spec, *dynamic, *(spec.with_default("spelling", traits) for traits in spellings)]


KEYS = ("spelling", "dynamic", "grad", "option.cpp_wrapper", "export", "passes", *SWITCH_KEYS)
OPTIONS = TorchOptions(
    other_keys=(*KEYS, *program_options.OPTION_KEYS),
    lists=("spelling", "passes", *SWITCH_KEYS),
    everyday=("spelling", "dynamic", "grad", "export", *program_options.THREAD_KEYS),
    of_support=("grad",),
    screen_key="screen",
)


def _usable(traits: list[str], spec: Spec) -> str | None:
    """Autograd refuses a tensor that was overwritten after it was saved."""
    needs_history = spec.get("grad") == "true"
    return "+".join(name for name in traits if not (needs_history and name == "inplace")) or None
