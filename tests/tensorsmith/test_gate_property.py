"""An old bug never hides a new one that differs from it in one dtype, attribute, size or option."""

import os
import shutil
from itertools import permutations
from random import Random

import pytest

OPTIONS = (",option.mode=fast", ",option.mode=safe")
# Two faults of tests/faulty/particular.py, the operator and dtypes that reach them, and the SPECs.
PAIRS = {
    "dtype": ("int8", "float32", "Abs,Neg", "int8,float32", ("",)),
    "flag": ("keeps", "drops", "ReduceSum,Neg", "float32", ("",)),
    "number": ("usual", "steep", "LeakyRelu,Neg", "float32", ("",)),
    "size": ("small", "large", "Abs,Neg", "float32", ("",)),
    "parity": ("odd", "even", "Abs,Neg", "float32", ("",)),
    "option": ("fast", "safe", "Abs,Neg", "float32", OPTIONS),
    "level": ("plain", "optimised", "Abs,Neg", "float32", ("",)),
}
# Even seeds plant wrong values and odd ones errors. GATE_SEEDS=N runs each pair with N of them.
SEEDS = int(os.environ.get("GATE_SEEDS", "1"))
RUNS = [(pair, at + seed) for at, pair in enumerate(PAIRS) for seed in range(SEEDS)]


class Nights:
    """Campaigns on builds with some of two faults, each of which must give the right status."""

    def __init__(self, tensorsmith, backend, folder, pair, seed):
        *self.faults, self.ops, self.dtypes, self.keys = PAIRS[pair]
        self.tensorsmith, self.backend, self.folder = tensorsmith, backend, folder
        self.random = Random(f"{pair} {seed}")
        self.random.shuffle(self.faults)
        self.symptom, self.nodes = ("wrong", "error")[seed % 2], self.random.choice((1, 2))
        self.tests = {}

    def some(self):
        return {fault for fault in self.faults if self.random.random() < 0.6}

    def spec(self, faults):
        return f"{self.backend},env.SYMPTOM={self.symptom},env.FAULTS={'+'.join(sorted(faults))}"

    def fuzz(self, out, build, baseline=None, known=None):
        """`known` is a file, and the faults that it was saved for."""
        self.tests[out] = self.tests.get(out, 0) + 100
        flags = [f"--backend={self.spec(build)}{keys}" for keys in self.keys]
        flags += [f"--baseline={self.spec(baseline)}"] if baseline is not None else []
        flags += [f"--known={known[0]}"] if known else []
        flags += [f"--ops={self.ops}", f"--dtypes={self.dtypes}", f"--nodes={self.nodes}"]
        flags += [f"--seed={self.random.randrange(1000)}", f"--tests={self.tests[out]}"]
        flags += ["--jobs=1", "--no-feedback", "--strategies=random", "--out", out]
        (hits := self.folder / "hits").write_text("")
        done = self.tensorsmith("fuzz", *flags, cwd=self.folder, HITS=str(hits))
        hit = build & set(hits.read_text().split())
        new = hit - (baseline or set()) - (known[1] if known else set())
        assert done.status == bool(new), (flags, done.out, done.err)
        assert "tensorsmith itself failed" not in done.err
        return hit

    def run(self, *arguments):
        done = self.tensorsmith(*arguments, "--json", cwd=self.folder)
        assert done.status == 0, done.err
        return done.lines


@pytest.fixture(
    params=[*RUNS[::2], *(pytest.param(each, marks=pytest.mark.slow) for each in RUNS[1::2])],
    ids=lambda p: f"{p[0]}-{p[1]}",
)
def nights(request, tensorsmith, faulty, tmp_path):
    return Nights(tensorsmith, faulty("particular"), tmp_path, *request.param)


def test_over_nights_shards_merges_and_known_bugs_files(nights):
    old, new = ({fault} for fault in nights.faults)
    assert nights.fuzz("nightly", old) == old
    nights.run("findings", "nightly", "--save-known=known.txt")
    known = ("known.txt", old)
    # A baseline is given no option of the build's, so it cannot have a fault that needs one.
    baseline = old if nights.keys == ("",) else None

    def guard():
        return (
            {"baseline": baseline}
            if baseline and nights.random.random() < 0.5
            else {"known": known}
        )

    for shard, build in (("quiet", old), ("loud", old | new)):
        if nights.random.random() < 0.5:
            shutil.copytree(nights.folder / "nightly", nights.folder / shard)
            nights.tests[shard] = nights.tests["nightly"]
        assert nights.fuzz(shard, build, **guard()) == build
    merged = []
    for order in permutations(["quiet", "loud"]):
        nights.run("merge", *order, "--out", "-".join(order))
        merged.append({line["id"] for line in nights.run("findings", "-".join(order))})
    assert merged[0] == merged[1] == {line["id"] for line in nights.run("findings", "loud")}

    nights.fuzz("loud-quiet", nights.some(), **guard())
    nights.fuzz("nightly", nights.some(), **guard())
    saved = old | nights.fuzz("nightly", old | new)
    nights.run("findings", "nightly", "--save-known=known.txt")
    nights.fuzz("fresh", nights.some(), known=("known.txt", saved))
