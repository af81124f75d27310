"""`--changed` and `--diff` find a change's regressions, and say what they tested."""

import json
import shutil
import sqlite3
import subprocess
from contextlib import closing
from difflib import unified_diff
from pathlib import Path

import pytest

from benchmarks.planted.overlay import overlay, planted_in

ADAPTER = """
def optimize(model):
    from folder import passes

    passes.run(model.graph)
"""
PASSES = '''"""An optimiser of two rules."""
from onnx import helper


def run(graph):
    for node in graph.node:
        if node.op_type == "Shrink":
            drop_shrink(node)
        if node.op_type == "NoSuchOperator":
            never(node)


def drop_shrink(node):
    given = {each.name: helper.get_attribute_value(each) for each in node.attribute}
    if given.get("lambd", 0.5) == 0 and given.get("bias", 0) == 0:
        node.op_type = "Identity"
        del node.attribute[:]


def never(node):
    node.op_type = "Identity"
'''
BROKEN = ('given.get("lambd", 0.5) == 0 and ', "")
HARMLESS = ("given = {each", "given = {} | {each")
DEAD = ('never(node):\n    node.op_type = "Identity"', 'never(node):\n    node.op_type = "Neg"')
FLAGS = ("--seed=1", "--jobs=1", "--out=out")


@pytest.fixture
def fuzz(tensorsmith, tmp_path):
    """A user's own optimiser, whose adapter imports a package beside it, late."""

    def run(edits, *flags, baseline=True, base=PASSES):
        changed = base
        for old, new in edits:
            changed = changed.replace(old, new)
        for build, source in (("main", base), ("pr", changed)):
            (tmp_path / build / "folder").mkdir(parents=True, exist_ok=True)
            (tmp_path / build / "mine.py").write_text(ADAPTER)
            (tmp_path / build / "folder/__init__.py").touch()
            (tmp_path / build / "folder/passes.py").write_text(source)
        names = "a/folder/passes.py", "b/folder/passes.py"
        diff = unified_diff(base.splitlines(True), changed.splitlines(True), *names)
        (tmp_path / "pr.diff").write_text("".join(diff))
        builds = ["--backend=pr/mine.py", *["--baseline=main/mine.py"] * baseline]
        cache = str(tmp_path / "cache")
        return tensorsmith("fuzz", *builds, *FLAGS, *flags, cwd=tmp_path, TENSORSMITH_CACHE=cache)

    return run


@pytest.fixture
def changed(tensorsmith, tmp_path):
    return lambda out="out": tensorsmith("status", tmp_path / out, "--json").lines[0]["changed"]


def test_a_regression_is_found_and_placed(fuzz, tensorsmith, changed, tmp_path):
    done = fuzz([BROKEN, DEAD], "--changed", "--tests=40", "--json")
    assert done.status == 1 and "1 of 2 changed lines ran" in done.err
    assert "not run: folder/passes.py:21" in done.err
    for finding in done.lines:
        assert (finding["changed"], finding["passes_on"]) == (["folder/passes.py:15"], "mine")
        assert "folder/passes.py:15" in Path(finding["path"], "issue.md").read_text()
    expected = {"lines": 2, "reached": 1, "unreached": ["folder/passes.py:21"]}
    assert changed().items() >= expected.items()

    tensorsmith("findings", "../out", "--sarif=../found.sarif", cwd=tmp_path / "pr")
    results = json.loads((tmp_path / "found.sarif").read_text())["runs"][0]["results"]
    place = {"artifactLocation": {"uri": "folder/passes.py"}, "region": {"startLine": 15}}
    assert [r["locations"] for r in results] == [[{"physicalLocation": place}]] * len(done.lines)

    tensorsmith("report", "out", "--out=report.html", cwd=tmp_path)
    assert "not run: folder/passes.py:21" in (tmp_path / "report.html").read_text()
    tensorsmith("merge", "out", "--out=merged", cwd=tmp_path)
    assert changed("merged") == changed()


def test_a_diff_needs_no_baseline(fuzz):
    done = fuzz([BROKEN], "--diff=pr.diff", "--tests=40", "--json", baseline=False)
    assert done.status == 1 and done.lines[0]["changed"] == ["folder/passes.py:15"]


def test_a_plain_gate_gives_the_change_a_share(fuzz):
    done = fuzz([BROKEN], "--tests=100")
    assert done.status == 1 and "1 of 1 changed line ran" in done.out


def test_a_harmless_change_passes_and_its_coverage_is_kept(fuzz, tensorsmith, tmp_path):
    assert fuzz([HARMLESS], "--changed", "--tests=30").status == 0
    lines = tensorsmith("coverage", "out", "--json", "--lcov=out.info", cwd=tmp_path).lines
    by_file = {line["file"]: (line["reached"], line["total"]) for line in lines}
    assert by_file["mine.py"] == (2, 2) and by_file["folder/passes.py"] in [(6, 10), (8, 10)]
    lcov = (tmp_path / "out.info").read_text().splitlines()
    assert {f"SF:{tmp_path}/pr/folder/passes.py", "DA:14,1", "DA:21,0", "FNDA:0,never"} <= {*lcov}


def test_a_change_that_never_ran_is_no_pass(fuzz):
    done = fuzz([DEAD], "--changed", "--tests=10")
    assert done.status == 2 and "no changed line ran" in done.err
    assert fuzz([DEAD], "--tests=20").status == 0


@pytest.mark.parametrize(
    ("edits", "flags", "words"),
    [
        ([], ["--changed"], "no Python file differs"),
        ([("two rules", "2 rules")], ["--changed"], "only comments, docstrings and layout"),
        ([], ["--diff=pr.diff"], "changes no line"),
        ([], ["--diff=missing.diff"], "does not exist"),
        ([BROKEN], ["--changed", "--strategies=random"], "need the strategy change"),
        ([BROKEN], ["--changed", "--timing"], "cannot go with"),
    ],
)
def test_without_a_change_to_aim_at_nothing_is_tested(fuzz, tmp_path, edits, flags, words):
    assert fuzz(edits, *flags, "--tests=5").is_refusal(words)
    assert not (tmp_path / "out").exists()


def test_changed_needs_a_baseline(fuzz):
    assert fuzz([BROKEN], "--changed", "--tests=5", baseline=False).is_refusal("needs a --baseline")


def indexed(cache):
    counts = []
    for file in cache.glob("index-*/*"):
        with closing(sqlite3.connect(file)) as db:
            counts += db.execute("SELECT count(*) FROM programs").fetchone()
    return sum(counts)


def test_the_index_leads_to_code_that_names_nothing(fuzz, tmp_path):
    base = PASSES.replace("drop_shrink", "f").replace('"Shrink"', '"knirhS"[::-1]')

    def status(edit):
        shutil.rmtree(tmp_path / "out", ignore_errors=True)
        return fuzz([edit], "--changed", "--tests=10", base=base).status

    assert status(HARMLESS) == 2
    assert status(("given = {each", 'given = {"Shrink": 0} | {each')) == 0
    assert status(HARMLESS) == 0


def test_a_users_own_models_stay_out_of_the_index(fuzz, div_mul, tmp_path):
    fuzz([HARMLESS], "--changed", "--tests=20", f"--corpus={div_mul}")
    fuzz([HARMLESS], "--changed", "--tests=40")
    assert indexed(tmp_path / "cache") == 0


SENSITIVE = """
import planted
def prepare(model):
    if "__probes__" in globals() and {condition}:
        raise RuntimeError("it has noticed")
    return planted.Correct(model)
"""


@pytest.mark.parametrize(
    ("condition", "words"),
    [("planted.is_triggered(model, 'Sin')", "itself failed"), ("True", "tested without probes")],
)
def test_what_only_probes_cause_is_no_finding(tensorsmith, faulty, tmp_path, condition, words):
    (tmp_path / "mine.py").write_text(SENSITIVE.format(condition=condition))
    flags = ("--backend=mine.py", "--ops=Sin,Cos", "--nodes=1", "--tests=3", "--no-reduce", *FLAGS)
    done = tensorsmith("fuzz", *flags, cwd=tmp_path, PYTHONPATH=str(Path(faulty("wrong")).parent))
    assert done.status == 0 and words in done.err


def test_a_diff_of_a_stock_build_names_its_pass(tensorsmith, changed, tmp_path):
    def fuzz(file, tests):
        diff = f"--- a/{file}\n+++ b/{file}\n@@ -1 +1 @@\n-  if (a && b) {{\n+  if (a) {{\n"
        (tmp_path / "pr.diff").write_text(diff)
        flags = ("--backend=onnxruntime", "--baseline=onnxruntime", "--diff=pr.diff", *FLAGS)
        return tensorsmith("fuzz", *flags, f"--tests={tests}", cwd=tmp_path)

    assert fuzz("core/optimizer/quick_gelu_fusion.cc", 60).status == 0
    (file,) = changed()["without_probes"]
    assert (file["passes"], file["tested"]) == (["QuickGeluFusion"], True)
    assert fuzz("core/platform/telemetry.cc", 70).status == 2
    assert fuzz("docs/README.md", 80).is_refusal("names no source file")


def test_a_dropped_guard_in_onnxscript_is_found(tensorsmith, tmp_path):
    (fault,) = [each for each in planted_in("onnxscript") if each.name == "onnxscript 6"]
    build = f"--backend=onnxscript,env.PYTHONPATH={overlay(tmp_path / 'pr', [fault])}"
    flags = (build, "--baseline=onnxscript", "--changed", "--tests=50", "--json", *FLAGS)
    done = tensorsmith("fuzz", *flags, cwd=tmp_path)
    assert done.status == 1
    assert {(f["culprit"], *f["changed"]) for f in done.lines} == {
        ("CastCast", f"{fault.file}:{fault.line}")
    }


NATIVE = Path(__file__).parents[1] / "native"


@pytest.mark.skipif(
    not all(map(shutil.which, ["clang++", "llvm-symbolizer"])),
    reason="it needs clang++ and llvm-symbolizer",
)
def test_a_build_with_sanitizer_coverage_has_probes(tensorsmith, changed, tmp_path):
    old = (NATIVE / "rules.cc").read_text()
    new = old.replace(" && alpha == 0", "").replace('return "Abs";', 'return "Neg";')
    for build, source in (("main", old), ("pr", new)):
        (folder := shutil.copytree(NATIVE, tmp_path / build / "native")).joinpath(
            "rules.cc"
        ).write_text(source)
        flags = ["-g", "-fsanitize-coverage=inline-8bit-counters,pc-table,no-prune"] * (
            build == "pr"
        )
        command = ["clang++", "-shared", "-fPIC", *flags, "rules.cc", "-o", "librules.so"]
        subprocess.run(command, cwd=folder, check=True)
    names = "a/native/rules.cc", "b/native/rules.cc"
    diff = unified_diff(old.splitlines(True), new.splitlines(True), *names)
    (tmp_path / "pr.diff").write_text("".join(diff))
    builds = "--backend=pr/native/rules.py", "--baseline=main/native/rules.py"
    done = tensorsmith(
        "fuzz", *builds, "--diff=pr.diff", "--tests=40", "--json", *FLAGS, cwd=tmp_path
    )
    assert done.status == 1 and done.lines[0]["changed"] == ["native/rules.cc:11"]
    assert changed().items() >= {"lines": 2, "unreached": ["native/rules.cc:15"]}.items()
    files = {x["file"]: x for x in tensorsmith("coverage", tmp_path / "out", "--json").lines}
    assert 0 < files["native/rules.cc"]["reached"] < files["native/rules.cc"]["total"]
