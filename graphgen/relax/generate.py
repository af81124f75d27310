"""Relax programs from seeds."""

import re
from contextlib import suppress
from dataclasses import replace
from random import Random

from tensorsmith.graphgen.errors import BadInput
from tensorsmith.graphgen.options import DTYPE_ALIASES, GraphOptions, known_names
from tensorsmith.graphgen.relax.builder import DTYPES, Arguments, FunctionBuilder
from tensorsmith.graphgen.relax.editing import without_unused
from tensorsmith.graphgen.relax.program import RelaxProgram
from tensorsmith.graphgen.relax.registry import RelaxOperator, operators
from tensorsmith.graphgen.relax.structures import STRUCTURES, outline
from tensorsmith.graphgen.relax.syntax import InvalidRelax, expression

MOST_NODES = 200
ATTEMPTS = 60  # for each binding
# With a symbol, TVM writes their sizes with min, max or division, and can prove nothing of those.
CLAMPS_SIZES = re.compile("slice|split|conv|pool|arange|topk")


def checked_options(options: GraphOptions) -> GraphOptions:
    """Raises BadInput. An operator's name is exact, since `Add` is ONNX's and `add` is Relax's."""
    for flag, is_given in {"--opset": options.opset, "--undefined": options.undefined}.items():
        if is_given:
            raise BadInput(f"{flag} is not for Relax programs")
    if options.nodes > MOST_NODES:
        raise BadInput(f"--nodes is {options.nodes}; for Relax programs, {MOST_NODES} at most")
    for name in (*options.ops, *options.excluded_ops):
        if name not in operators() or not operators()[name].make:
            raise BadInput(f"{name!r} is no Relax operator, such as add or nn.conv2d.")
    known = {name: name for name in DTYPES} | DTYPE_ALIASES
    known = {name: dtype for name, dtype in known.items() if dtype in DTYPES}
    return replace(
        options,
        dtypes=known_names(options.dtypes, known, "dtype"),
        excluded_dtypes=known_names(options.excluded_dtypes, known, "dtype"),
    )


def generate(
    seed: int, index: int, options: GraphOptions, structures: float = 0.15
) -> RelaxProgram:
    """A pure function of its arguments. `structures` is their share of the steps.

    A structure may add a few bindings beyond `nodes`.
    """
    rng, asked = Random(f"{seed}/{index}"), options.ops or operators()
    menu = [operators()[name] for name in asked if operators()[name].make]
    for _ in range(ATTEMPTS):
        with suppress(InvalidRelax):
            b = FunctionBuilder(rng, options)
            for _ in range(ATTEMPTS * options.nodes):
                _add(b, menu, structures)
                if len(b.module.main.bindings) >= options.nodes:
                    return _finish(b)
    raise BadInput("no Relax program has these operators and dtypes; widen --ops or --dtypes")


def _add(b: FunctionBuilder, menu: list[RelaxOperator], structures: float) -> None:
    """One operator or structure, or nothing."""
    bindings, variables, symbols = b.module.main.bindings, [*b.variables], dict(b.symbols.names)
    count, block = len(bindings), b.block
    try:
        if b.chance(structures) and not b.options.ops:
            b.choice(*STRUCTURES)(b)
        else:
            (entry,) = b.rng.choices(menu, [entry.weight for entry in menu])
            if entry.make and isinstance(given := entry.make(b), Arguments):
                is_clamped = b.n and CLAMPS_SIZES.search(entry.name)
                (b.cast if is_clamped else b.bind)(b.text(entry.name, given))
    except InvalidRelax:
        del bindings[count:]
        b.variables, b.block = variables, block
        for size in b.symbols.names.keys() - symbols.keys():
            name = b.symbols.names.pop(size)
            for frame in b.frames:
                frame.scope.pop(name, None)
    else:
        if b.chance(0.12 if b.block else 0.6):
            b.block = b.choice(0, len(bindings) + 1, len(bindings) + 1)


def _finish(b: FunctionBuilder) -> RelaxProgram:
    main, read = b.module.main, b.module.main.read_from()
    made = {binding.name for binding in main.bindings}
    shown = [x.text for x in b.variables if x.text in made and (x.dtype or x.shape)]
    outputs = [name for name in shown if name not in read or b.chance(0.08)]
    if len(outputs) > 2 and b.chance(0.3):
        outputs[:2] = [f"({outputs[0]}, {outputs[1]})"]
    main.result = expression(", ".join(outputs) or shown[-1])
    for _ in range(b.choice(0, 0, 0, 1, 1, 2)):
        with suppress(InvalidRelax):
            outline(b)
    inputs = [{name: frame.scope[name].array for name in main.parameters} for frame in b.frames]
    program = RelaxProgram.of(without_unused(b.module), inputs)
    assert program.meanings
    return program
