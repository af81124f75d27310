"""`tvm:random`: a valid sequence of Relax passes, and schedule steps for the kernels."""

from random import Random

from tensorsmith.backends.build import Build
from tensorsmith.backends.tvm.passes import AFTER_LEGALISING, FUSION, IN_ANY_ORDER, IN_PLACE, STEPS

# A pass costs a hundredth of a build, so most are in every draw. Those that take apart what
# others look for are rarer.
CHANCE = 0.85
RARER = {"DecomposeOpsForInference": 0.4, "FoldConstant": 0.4, "ConvertLayout": 0.6}
FACTORS = (2, 3, 4, 5, 8, 16)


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
