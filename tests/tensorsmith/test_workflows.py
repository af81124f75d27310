"""A new pass, a nightly gate, and a private compiler."""

import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
UNARY = ("--ops=Abs,Relu,Tanh,Neg", "--dtypes=float32", "--nodes=2", "--seed=1")
GELU = """g (float[2, 8] x) => (float[2, 8] y)
  <float r = {1.4142135}, float one = {1}, float half = {0.5}> {
  d = Div(x, r)  e = Erf(d)  a = Add(e, one)  m = Mul(x, a)  y = Mul(m, half) }"""


@pytest.fixture
def fuzz(tensorsmith, tmp_path):
    def run(backend, *flags, out="campaign", **environment):
        common = ("--jobs=1", "--json", "--out", tmp_path / out)
        return tensorsmith("fuzz", "--backend", backend, *common, *flags, **environment)

    return run


@pytest.fixture
def status(tensorsmith, tmp_path):
    return lambda name="campaign": tensorsmith("status", tmp_path / name, "--json").lines[0]


@pytest.fixture
def several(faulty):
    return lambda *faults: faulty("several") + f",faults={'+'.join(faults)}" * bool(faults)


def culprits(done):
    return sorted(line["culprit"] for line in done.lines)


def test_focus_on_an_example_keeps_its_fusion_firing(fuzz, status, text_case):
    done = fuzz("onnxruntime", "--focus", text_case(GELU), "--tests=300", "--seed=1", "--no-reduce")
    counts = status()
    assert counts["focus"]["case"]["fired"] >= 60 and "tests fired GeluFusion" in done.err
    assert {"seed", "surrounded", "mutant"} <= counts["strategies"].keys()


def test_focus_on_a_rule_favours_the_graphs_that_fire_it(fuzz, status):
    flags = ("--ops=Relu,Clip,Neg,Add,Transpose", "--dtypes=float32", "--seed=1", "--no-reduce")
    fuzz("onnxruntime:basic", "--focus=fusereluclip", "--tests=600", *flags)
    counts = status()
    assert (
        60
        < counts["focus"]["fusereluclip"]["fired"]
        < counts["rewrites"]["Level1_RuleBasedTransformer"]
    )


def test_a_focus_that_never_fired_is_not_clean(fuzz, several):
    done = fuzz(several(), "--focus=Sigmod", *UNARY, "--tests=5")
    assert done.status == 2 and "no test fired Sigmod. Did you mean Sigmoid?" in done.err
    assert fuzz(several(), "--focus=gone.onnx", "--tests=5").is_refusal("does not exist")


def test_only_what_the_baseline_lacks_is_reported(fuzz, several, status):
    new = several("Abs", "Relu", "Tanh")
    done = fuzz(new, "--baseline", several("Abs", "Relu"), *UNARY, "--tests=60")
    assert (done.status, culprits(done)) == (1, ["Tanh"]) and status()["inherited"]
    done = fuzz(new, "--baseline", f"{new},disable=Relu", *UNARY, "--tests=60", out="disabled")
    assert (done.status, culprits(done)) == (1, ["Relu"])
    done = fuzz(new, "--baseline", new, *UNARY, "--tests=60", out="itself")
    assert (done.status, done.lines) == (0, [])


def test_old_findings_stop_counting_once_the_baseline_has_them(
    fuzz, several, tensorsmith, tmp_path
):
    assert fuzz(several("Abs"), *UNARY, "--tests=20").status == 1
    assert fuzz(several("Abs"), "--baseline", several("Abs"), *UNARY, "--tests=30").status == 0
    (line,) = tensorsmith("findings", tmp_path / "campaign", "--all", "--json").lines
    assert line["state"] == "inherited"
    assert fuzz(several("Abs"), *UNARY, "--tests=30").status == 1


def test_an_operator_that_only_the_baseline_accepts_is_a_finding(fuzz, several, status):
    done = fuzz(f"{several()},refuses=Tanh", "--baseline", several(), *UNARY, "--tests=30")
    assert done.status == 1
    assert [line["title"] for line in done.lines] == ["no longer supported: Tanh with refuses=Tanh"]
    assert list(status()["newly_refused"].values()) == [["Tanh on float32"]]


def test_another_build_marks_what_it_fixed_and_brought_back(fuzz, faulty, tensorsmith, tmp_path):
    shutil.copy(faulty("planted"), tmp_path)
    source, backend, campaign = (
        Path(faulty("several")).read_text(),
        tmp_path / "mine.py",
        tmp_path / "campaign",
    )

    def night(faults, tests):
        backend.write_text(source.replace('faults=""', f'faults="{faults}"'))
        done = fuzz(backend, *UNARY, "--tests", tests)
        return done, culprits(tensorsmith("findings", campaign, "--new", "--json"))

    assert night("Abs+Relu", 30)[1] == ["Abs", "Relu"]
    done, news = night("Relu+Tanh", 70)
    assert (culprits(done), news) == (
        ["Relu", "Tanh"],
        ["Tanh"],
    ) and "fixed in this build" in done.err
    replayed = tensorsmith("check", campaign, "--json")
    assert replayed.status == 1
    assert sorted(line["verdict"] for line in replayed.lines) == ["ok", "wrong", "wrong"]
    done, news = night("Abs", 70)  # no test is left to run
    assert culprits(done) == news == ["Abs"]
    assert night("", 70)[0].status == tensorsmith("check", campaign).status == 0


def test_merging_is_a_union(fuzz, several, status, tensorsmith, tmp_path):
    fuzz(several("Abs"), *UNARY, "--tests=20", out="a")
    shutil.copytree(tmp_path / "a", tmp_path / "b")
    fuzz(several("Abs"), *UNARY, "--tests=30", out="b")
    fuzz(several("Abs", "Relu"), *UNARY, "--seed=2", "--tests=40", out="c")
    hits = sum(
        f["count"] for n in "bc" for f in tensorsmith("findings", tmp_path / n, "--json").lines
    )
    for new in (2, 0):
        (line,) = tensorsmith("merge", "a", "b", "c", "--out=all", "--json", cwd=tmp_path).lines
        assert (line["tests"], line["findings"], line["new"]) == (70, 2, new)
    for name in "abc":
        shutil.rmtree(tmp_path / name)
    found = tensorsmith("findings", tmp_path / "all", "--json").lines
    assert sum(f["count"] for f in found) == hits and status("all")["corpus"]
    assert all(Path(f["path"], "repro.py").is_file() for f in found)
    assert culprits(fuzz(several("Abs", "Relu"), *UNARY, "--tests=80", out="all")) == [
        "Abs",
        "Relu",
    ]
    assert tensorsmith("merge", "gone", "--out=new", cwd=tmp_path).is_refusal("does not exist")
    assert not (tmp_path / "new").exists()


def test_one_board_has_one_worker_and_each_exits_by_itself(fuzz, faulty, status, tmp_path):
    board = tmp_path / "board"
    flags = ("--backend=onnxruntime:all", "--jobs=3", "--tests=60")
    done = fuzz(faulty("one_board"), *UNARY, *flags, BOARD=str(board))
    assert done.status == 0 and "warning" not in done.err and status()["verdicts"] == {"ok": 60}
    assert status()["backends"][faulty("one_board")]
    events = board.read_text().split()
    assert events == ["opened", "closed"] * (len(events) // 2)


def test_a_wrong_verdict_says_which_precision_would_explain_it(tensorsmith, text_case, several):
    case = text_case("g (float[64] x) => (float[64] y) { y = Tanh(x) }")

    def check(spec):
        return tensorsmith("check", case, "--backend", spec, "--json").lines[-1]

    rounded = check(f"{several()},bits=half")
    assert rounded["verdict"] == "wrong" and "precision=float16" in rounded["note"]
    assert check(f"{several()},bits=half,precision=float16")["verdict"] == "ok"
    assert "precision" not in check(several("Tanh"))["note"]


@pytest.mark.slow
def test_a_fault_in_the_command_line_example_is_blamed_on_its_pass(fuzz, python, tmp_path):
    example = shutil.copytree(ROOT / "examples/command_line", tmp_path / "toy")
    sound = (example / "toyc.py").read_text()
    (example / "toyc.py").write_text(sound.replace('"Abs", "Neg"', '"Abs", "Relu"'))
    flags = ("--ops=Abs,Relu", "--dtypes=float32", "--nodes=2", "--seed=3", "--strategies=random")
    flags += ("--no-feedback",)  # or else the graphs would depend on the machine's speed
    (finding,) = fuzz(f"{example}/toy_backend.py:O1", *flags, "--tests=6").lines
    assert (finding["verdict"], finding["culprit"], finding["nodes"]) == ("wrong", "fold_abs", 2)
    assert python(Path(finding["path"], "repro.py")).status == 1
    (example / "toyc.py").write_text(sound)
    assert python(Path(finding["path"], "repro.py")).status == 0
    assert fuzz(f"{example}/toy_backend.py:O1", *flags, "--tests=6").status == 0
