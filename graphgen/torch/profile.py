"""What one program is about. Each draws its own mix, so that rare things meet each other."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Any

import torch

from ..clues import Clues
from ..errors import suggestion
from .errors import NoProgram
from .spelling import name_of

DTYPES = {
    torch.float32: 40,
    torch.float64: 6,
    torch.float16: 7,
    torch.bfloat16: 7,
    torch.int64: 12,
    torch.int32: 7,
    torch.int16: 2,
    torch.int8: 4,
    torch.uint8: 5,
    torch.bool: 5,
    torch.complex64: 3,
    torch.complex128: 1,
}
FLOATS = (torch.float32, torch.float64, torch.float16, torch.bfloat16)
INTEGERS = (torch.int64, torch.int32, torch.int16, torch.int8, torch.uint8)
SMALL_SIZES = (1, 2, 2, 3, 3, 4, 4, 5, 6)
VECTOR_SIZES = (7, 8, 8, 9, 12, 15, 16, 16, 17, 24, 31, 32, 33, 48, 63, 64, 65)
LARGE_SIZES = (100, 127, 128, 129, 255, 256, 257, 513, 1000, 1024, 1025, 4097, 8200)
CHANGING_SIZES = (10, 11, 13, 14, 18, 20, 22, 34, 40)  # none of the above, so that `n` is plain

# For each theme: its share of the programs, and the weight of each topic of statements in it.
THEMES: dict[str, tuple[float, dict[str, float]]] = {
    "operators": (30, {"operator": 10, "arithmetic": 1.5, "view": 1.5, "write": 0.5, "type": 1}),
    "memory": (24, {"operator": 2, "arithmetic": 3, "view": 3, "write": 6, "control": 0.1}),
    "types": (10, {"operator": 3, "arithmetic": 2, "type": 6, "write": 1, "view": 0.5}),
    "sizes": (9, {"operator": 4, "arithmetic": 2, "view": 2, "write": 1, "size": 4}),
    "patterns": (17, {"pattern": 8, "operator": 1, "arithmetic": 1, "view": 1, "write": 1}),
    "modules": (8, {"layer": 6, "pattern": 1, "operator": 2, "arithmetic": 1, "write": 1}),
    "control": (6, {"control": 4, "operator": 1, "arithmetic": 2, "view": 1, "write": 2}),
    "random": (1.5, {"random": 4, "operator": 1, "arithmetic": 1, "view": 1}),
    "transforms": (10, {"transform": 4, "operator": 1, "arithmetic": 2, "view": 1, "write": 2}),
}
# Formulas, by name.
NEED_FREEZING = {"binary_folding", "conv_fusion", "linear_fusion", "linear_bfloat16"}
NEED_FREEZING |= {"matmul_fuse", "woq"}
NEED_GRADIENTS = {"auto_chunker"}


@dataclass(frozen=True)
class Options:
    """What the user, and a campaign's feedback, ask of a program."""

    nodes: int | None = None  # None: a few
    ops: Sequence[str] = ()
    dtypes: Sequence[str] = ()
    excluded_ops: Sequence[str] = ()
    excluded_dtypes: Sequence[str] = ()
    special: bool = False
    large: bool = False
    strategy: str = "random"
    factors: Mapping[str, float] = field(default_factory=dict)  # on the weights of its subjects
    focus: Sequence[str] = ()  # rewrites that it should fire
    patterns: Sequence[Sequence[str]] = ()  # inductor's own, each as a name and a formula
    approach: str = ""  # to a change
    clues: Sequence[Any] = ({}, {}, ())  # of that change


@dataclass(frozen=True)
class Profile:
    topics: Mapping[str, float]
    ops: tuple[str, ...]  # empty: all of them
    dtypes: Sequence[Any]  # those that most of its tensors have; the first above all
    allowed: Sequence[Any]
    excluded: frozenset[str]  # the names of operators and dtypes that it must not have
    sizes: Sequence[int]
    most_elements: int  # of an input
    whole: bool  # only whole numbers, so that any difference is a bug
    special: bool  # NaN, infinities and extreme integers
    grad: bool
    is_module: bool
    training: bool
    freezes: bool  # inductor takes its parameters for constants
    captures: bool  # dynamo keeps sizes that depend on data in the graph
    autocast: Any  # a dtype, or None
    computed_share: float  # of its statements, in which a number is arithmetic on sizes
    n: int | None  # the size that changes from call to call
    earlier: Sequence[int]  # what it is in the earlier calls


def draw_profile(rng: Random, options: Options, theme: str, subject: str = "") -> Profile:
    def chance(usual: float, **by_theme: float) -> bool:
        return rng.random() < by_theme.get(theme, usual)

    freezes = subject in NEED_FREEZING or chance(0.02, modules=0.25, patterns=0.1)
    wants_gradients = subject in NEED_GRADIENTS or "backward" in " ".join(options.focus)
    freezes &= not options.ops and subject not in NEED_GRADIENTS
    topics = {topic: weight * rng.uniform(0.3, 1.7) for topic, weight in THEMES[theme][1].items()}
    allowed = allowed_dtypes(options)
    floats = [dtype for dtype in allowed if dtype in FLOATS]
    grad = chance(0.3, memory=0.15, types=0.1, modules=0.6, transforms=0.6)
    grad = bool(floats) and not freezes and (grad or wants_gradients)
    kind, clues = options.approach.partition(" ")[0], Clues(*options.clues)
    grad = bool(floats) if kind == "gradient" else grad and kind != "python"
    freezes &= kind != "gradient"
    needs_floats = grad or chance(0, modules=1, patterns=0.7)
    dtypes = _dtypes(rng, floats if floats and needs_floats else allowed, 1)
    dtypes += _dtypes(rng, allowed, 3 if theme == "types" else int(chance(0.4)))
    if (named := [x for x in allowed if clues.words.get(name_of(x), 0) > 0.3]) and chance(0.5):
        dtypes.insert(bool(needs_floats), rng.choice(named))
    halves = [dtype for dtype in allowed if dtype in (torch.bfloat16, torch.float16)]
    casts = halves and dtypes[0] == torch.float32 and chance(0.03, modules=0.2, memory=0)
    is_large = chance(0.06, sizes=0.2, modules=0) or options.large
    sizes = [*rng.choices(SMALL_SIZES, k=3), *rng.choices(VECTOR_SIZES, k=2)]
    sizes += [rng.choice(LARGE_SIZES)] * 3 * is_large
    if clues.numbers and chance(0.4):
        sizes += [rng.choice(clues.numbers) + rng.choice((-1, 0, 1))] * 2
    n = rng.choice(CHANGING_SIZES) if chance(0.1, sizes=0.7) else None
    others = [size for size in (*SMALL_SIZES, *VECTOR_SIZES[:13]) if n]
    return Profile(
        topics={"operator": 1} if options.ops else topics,
        ops=tuple(options.ops),
        dtypes=dtypes,
        allowed=allowed,
        excluded=frozenset([*options.excluded_ops, *options.excluded_dtypes]),
        sizes=sizes + [n] * 3 if n else sizes,
        most_elements=70_000 if is_large else 2_500,
        whole=chance(0, memory=0.9, sizes=0.4, control=0.5, transforms=0.4) and not casts,
        special=options.special or (not grad and chance(0.08, memory=0, modules=0)),
        grad=grad,
        is_module=freezes or (not options.ops and chance(0.08, modules=1, patterns=0.3)),
        training=not freezes and chance(0.7 if grad else 0.2),
        freezes=freezes,
        captures=chance(0.7),
        autocast=rng.choice(halves) if casts else None,
        computed_share=0 if options.ops else 0.4 if n else 0.1 * (theme == "sizes"),
        n=n,
        earlier=rng.sample(others, rng.choice((1, 1, 2))) if n else (),
    )


def allowed_dtypes(options: Options) -> list[Any]:
    known = [name_of(dtype) for dtype in DTYPES]
    for name in (*options.dtypes, *options.excluded_dtypes):
        if name not in known:
            raise NoProgram(f"{name!r} is no dtype of torch programs. {suggestion(name, known)}")
    if not (names := set(options.dtypes or known).difference(options.excluded_dtypes)):
        raise NoProgram("--exclude-dtypes leaves no dtype")
    return [dtype for dtype in DTYPES if name_of(dtype) in names]


def _dtypes(rng: Random, among: Sequence[Any], count: int) -> list[Any]:
    return rng.choices(among, [DTYPES[dtype] for dtype in among], k=count)
