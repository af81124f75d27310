"""`tvm:random`: a valid sequence of Relax passes, and schedule steps for the kernels."""

from collections.abc import Sequence
from random import Random

from tensorsmith.backends.build import Build
from tensorsmith.backends.outcome import Outcome
from tensorsmith.backends.random_options import RandomOptions
from tensorsmith.backends.spec import Spec
from tensorsmith.backends.tvm import passes
from tensorsmith.backends.tvm.passes import AFTER_LEGALISING, FUSION, IN_ANY_ORDER, IN_PLACE, STEPS
from tensorsmith.graphgen.program import Program

# A pass costs a hundredth of a build, so most are in every draw. Those that take apart what
# others look for are rarer.
CHANCE = 0.85
RARER = {"DecomposeOpsForInference": 0.4, "FoldConstant": 0.4, "ConvertLayout": 0.6}
FACTORS = (2, 3, 4, 5, 8, 16)
RANDOM_ATTEMPTS = 4


class TvmOptions(RandomOptions):
    def drawn(self, spec: Spec, build: Build, random: Random, program: Program) -> Spec:
        """The options say it all, so the test runs at the default level."""
        if not self.is_its_level(spec):
            return spec
        spec = spec.at("default").with_default("llvm", random.choice("0000000013"))
        # A kernel's checks of its arguments are most of its code, and more than half of a build.
        spec = spec.with_default("asserts", "on-failure")
        # Nothing is known to be valid after passes that the user chose.
        spec = spec.with_default("passes", "+".join(random_passes(build, random)))
        if spec.gpu is None and random.random() < 0.6:
            spec = spec.with_default("schedule", "+".join(random_steps(random)))
        if spec.gpu is None and random.random() < 0.5:
            spec = spec.with_default("mcpu", passes.NATIVE)
        return spec

    def attempts(self, spec: Spec, build: Build, program: Program) -> list[Spec]:
        return [self.drawn(spec, build, Random(n), program) for n in range(RANDOM_ATTEMPTS)]

    def second_try(self, spec: Spec, drawn: Spec, outcome: Outcome) -> Spec | None:
        if (
            not self.is_its_level(spec)
            or spec.get("passes")
            or outcome.failed_pass in ("", *FUSION)
        ):
            return None
        others = (name for name in drawn.listed("passes") if name != outcome.failed_pass)
        return drawn.with_list("passes", others)

    def passes_in(self, key: str, items: Sequence[str]) -> list[str]:
        return [i if key == "passes" else passes.step_name(i.partition(".")[0]) for i in items]


OPTIONS = TvmOptions(
    other_keys=("schedule", "passes", "mcpu", "llvm", "asserts"),
    lists=("passes", "schedule"),
    everyday=("mcpu", "llvm", "asserts"),
    level="random",
    ordered_passes=FUSION,  # it fuses only what has been legalised and annotated
    fast=("llvm", "0"),
    unchecked=("asserts", "on-failure"),
)


def random_passes(build: Build, random: Random) -> list[str]:
    names = [name for name in IN_ANY_ORDER if random.random() < RARER.get(name, CHANCE)]
    random.shuffle(names)
    if random.random() < 0.5:
        names.append(IN_PLACE)
    else:
        legalise, *fuse = FUSION
        tidy = [random.sample(AFTER_LEGALISING, random.randint(0, 2)) for _ in range(2)]
        names += [legalise, *tidy[0], *fuse, *tidy[1]]
    return [name for name in names if name in build.extra_passes]


def random_steps(random: Random) -> list[str]:
    """Blocks are merged, then loops are reshaped, and only then marked. Or TVM schedules."""
    if random.random() < 0.35:
        return [random.choice(["dlight", *[f"metaschedule.{random.randrange(1000)}"] * 2])]
    kinds = [
        *["inline"] * random.randint(0, 3),
        *random.choices(["split", "split", "reorder", "fuse"], k=random.randint(1, 5)),
        *random.choices(["vectorize", "vectorize", "unroll", "parallel"], k=random.randint(1, 4)),
    ]
    steps = []
    for kind in kinds:
        block = random.choice([0, 0, 0, 1, 1, 2, 3])
        extra = random.choice(FACTORS) if kind == "split" else random.randrange(6)
        numbers = [block, random.choice([0, 0, 1, 1, 2, 3, 4]), extra][: STEPS[kind]]
        steps.append(".".join([kind, *map(str, numbers)]))
    return steps
