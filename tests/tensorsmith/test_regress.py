import shutil
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

from tensorsmith.graphgen.disk import write_files
from tensorsmith.graphgen.onnx.files.reading import read_case
from tensorsmith.graphgen.onnx.files.text import text_files
from tensorsmith.graphgen.onnx.generate import generate
from tensorsmith.graphgen.options import GraphOptions

ROOT = Path(__file__).parents[2]


@pytest.fixture
def suite(tensorsmith, text_case, faulty, tmp_path):
    """Recorded with Neg wrong, and Abs and Relu right."""
    graphs = {
        op: f"g (float[3] x) => (float[3] y) {{ y = {op}(x) }}" for op in ("Neg", "Abs", "Relu")
    }
    cases = [text_case(graph, name=op) for op, graph in graphs.items()]
    flags = ("--backend", faulty("wrong"), "--no-timing")
    assert tensorsmith("regress", "add", tmp_path / "suite", *cases, *flags).status == 0
    return tmp_path / "suite"


def statuses(done):
    return {line["case"]: line["status"] for line in done.lines}


def test_only_a_new_failure_fails_the_gate(tensorsmith, suite, tmp_path):
    done = tensorsmith("regress", "run", suite, "--json")
    assert (done.status, statuses(done)) == (
        0,
        {"neg": "known", "abs": "passing", "relu": "passing"},
    )
    report = tmp_path / "new/junit.xml"
    done = tensorsmith("regress", "run", suite, "--json", "--junit", report, FAULTY_TRIGGER="Abs")
    assert (done.status, statuses(done)) == (1, {"neg": "fixed", "abs": "new", "relu": "passing"})
    (tests,) = ElementTree.parse(report).getroot()
    assert (tests.get("tests"), tests.get("failures")) == ("3", "1")
    assert [test.get("name") for test in tests if test.find("failure") is not None] == ["abs"]


def test_a_case_is_not_blamed_for_what_another_did_to_the_worker(tensorsmith, suite, faulty):
    done = tensorsmith("regress", "run", suite, "--backend", faulty("crashes_when_used"), "--json")
    assert (done.status, statuses(done)["neg"]) == (0, "known")


def test_accepting_keeps_comments_and_shows_the_change(tensorsmith, suite):
    path = suite / "neg/expected.toml"
    path.write_text("# filed upstream\n" + path.read_text())
    untouched = (suite / "relu/expected.toml").read_bytes()
    done = tensorsmith("regress", "accept", suite, FAULTY_TRIGGER="Abs")
    assert "was wrong, now ok" in done.out and "2 changed" in done.out
    assert path.read_text().startswith("# filed upstream") and "symptom" not in path.read_text()
    assert (suite / "relu/expected.toml").read_bytes() == untouched
    assert tensorsmith("regress", "run", suite, FAULTY_TRIGGER="Abs").status == 0
    assert tensorsmith("regress", "run", suite).status == 1


def test_a_refusal_is_a_new_failure_and_never_a_fix(tensorsmith, suite, faulty):
    done = tensorsmith("regress", "run", suite, "--backend", faulty("refuses"), "--json")
    assert (done.status, statuses(done)) == (1, {"neg": "undecided", "abs": "new", "relu": "new"})


def test_another_kind_of_failure_is_new(tensorsmith, suite, faulty):
    done = tensorsmith("regress", "run", suite, "--backend", faulty("raises"), "--json")
    assert statuses(done)["neg"] == "new"


def test_a_suite_that_cannot_test_is_not_clean(tensorsmith, suite, tmp_path):
    assert tensorsmith("regress", "run", suite, "--backend=gone.py").is_refusal("does not exist")
    path = suite / "abs/expected.toml"
    path.write_text(path.read_text().replace("wrong.py", "gone.py"))
    assert tensorsmith("regress", "run", suite).is_refusal("gone.py does not exist")
    for name in ("neg", "abs", "relu"):
        shutil.rmtree(suite / name)
    assert tensorsmith("regress", "run", suite).is_refusal("is empty")
    assert tensorsmith("regress", "run", tmp_path / "none").is_refusal("does not exist")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_suite_edited_on_windows_reads(tensorsmith, suite, encoding):
    for path in (path for path in suite.rglob("*") if path.is_file()):
        text = path.read_text().replace('verdict = "wrong"', '\nVerdict = "Wrong"')
        path.write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert statuses(tensorsmith("regress", "run", suite, "--json"))["neg"] == "known"
    tensorsmith("regress", "accept", suite, FAULTY_TRIGGER="Nothing")
    assert b'Verdict = "ok"\r\n' in (suite / "neg/expected.toml").read_bytes()


@pytest.mark.parametrize(
    ("file", "old", "new", "words"),
    [
        (
            "neg/expected.toml",
            "verdict =",
            "verdikt =",
            "test 1: unknown key 'verdikt'. Did you mean verdict?",
        ),
        ("neg/expected.toml", '"wrong"', '"rong"', "Did you mean wrong?"),
        ("neg/expected.toml", "[[test]]", "[[tests]]", "unknown key 'tests'"),
        ("neg/expected.toml", "[[test]]", "[[test]]\nmax_ms = 'fast'", "max_ms must be a number"),
        ("neg/expected.toml", '"wrong"', "wrong", "is not valid TOML"),
        ("suite.toml", "format = 1", "format = 9", "suite format 9"),
    ],
)
def test_a_slip_is_named(tensorsmith, suite, file, old, new, words):
    (suite / file).write_text((suite / file).read_text().replace(old, new))
    assert tensorsmith("regress", "run", suite).is_refusal(words)


def test_adding_again_overwrites_no_other_case(tensorsmith, suite, tmp_path):
    tensorsmith("regress", "add", suite, tmp_path / "Neg", "--backend=onnxruntime:all")
    assert (suite / "neg/expected.toml").read_text().count("[[test]]") == 2
    shutil.copy(tmp_path / "Abs/model.onnxtxt", tmp_path / "Neg")
    tensorsmith("regress", "add", suite, tmp_path / "Neg", "--backend=onnxruntime:all")
    assert "Neg" in (suite / "neg/model.onnxtxt").read_text() and (suite / "neg-2").is_dir()
    done = tensorsmith("regress", "run", suite, "--backend=onnxruntime", "--json")
    assert statuses(done) == {"neg": "passing", "neg-2": "passing"}


def test_a_campaign_becomes_a_suite_that_runs_from_anywhere(tensorsmith, faulty, tmp_path):
    shutil.copytree(Path(faulty("wrong")).parent, tmp_path / "repo/ends")
    flags = "--backend=ends/wrong.py --ops=Neg,Abs --dtypes=float32 --tests=5 --jobs=1 --out=c"
    tensorsmith("fuzz", *flags.split(), cwd=tmp_path / "repo")
    assert tensorsmith("regress", "add", "suite", "c", cwd=tmp_path / "repo").status == 0
    (tmp_path / "repo").rename(tmp_path / "moved")
    (line,) = tensorsmith("regress", "run", tmp_path / "moved/suite", "--json").lines
    assert (line["status"], line["verdict"]) == ("known", "wrong")


def test_latency_is_judged_by_a_baseline_or_a_fresh_stored_time(
    tensorsmith, text_case, faulty, tmp_path
):
    suite, spec = tmp_path / "suite", f"{faulty('slow')}:optimised"
    case = text_case("g (float[3] x) => (float[3] y) { y = Neg(x) }")
    tensorsmith("regress", "add", suite, case, "--backend", spec, "--timing")
    path = suite / "case/expected.toml"
    path.write_text(path.read_text() + "floor_ms = 1\n")

    def run(*flags, **environment):
        (line,) = tensorsmith("regress", "run", suite, "--json", *flags, **environment).lines
        return line["status"], line["verdict"], line["stale"]

    assert run() == ("passing", "ok", False)
    assert run(DAWDLE="1") == ("new", "slow", False)
    path.write_text(path.read_text().replace('hardware = "', 'hardware = "another '))
    assert run(DAWDLE="1") == ("passing", "ok", True)
    assert run("--baseline", f"{faulty('slow')}:plain", DAWDLE="1") == ("new", "slow", False)
    tensorsmith("regress", "accept", suite, DAWDLE="1")
    assert run(DAWDLE="1") == ("passing", "ok", False)


def test_a_case_stored_as_text_keeps_every_bit(tmp_path):
    as_text = 0
    for index in range(60):
        case = generate(5, index, GraphOptions(special=index % 4 == 0))
        write_files(tmp_path / str(index), files := text_files(case))
        again = read_case(tmp_path / str(index))
        as_text += "model.onnxtxt" in files
        for before, after in zip(case.input_sets, again.input_sets, strict=True):
            for name, x in before.items():
                assert after[name].dtype == x.dtype
                assert (after[name] == x)[x == x].all() and np.array_equal(
                    after[name] != after[name], x != x
                )
    assert as_text >= 50


def test_the_project_s_own_suite_has_no_new_failure(tensorsmith):
    done = tensorsmith("regress", "run", ROOT / "regressions", "--backend=onnxruntime", "--json")
    assert done.status == 0 and list(statuses(done).values()).count("known") >= 40
