"""Every `tensorsmith` command in the pages is parsed, and run if one machine with no GPU can."""

import re
import runpy
import shlex
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx
import pytest
import typer

from benchmarks.planted.overlay import overlay, planted_in
from benchmarks.repros import run_alone, shows_its_bug
from tensorsmith.__main__ import run
from tensorsmith.campaign.store.reader import Campaign
from tensorsmith.cli import app
from tensorsmith.regress.suite import Suite

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/*.md"))]
LIST_BUGS = runpy.run_path(str(ROOT / "docs/list_bugs.py"))
ONLY_PARSED = ("cuda.md", "docker.md")
# Both ONNX Runtime and TVM get this one wrong.
MODEL = """<ir_version: 10, opset_import: ["" : 21]> g (float[1, 1, 6] x) => (float[1, 1, 6] y) {
  y = AveragePool<kernel_shape = [2], dilations = [3], auto_pad = "SAME_UPPER">(x) }"""
# What is added to a command that has these words, so that it ends in seconds.
SHORTCUTS = {
    r"^fuzz": "--tests=3 --jobs=1 --seed=1",
    r"^fuzz.*onnxscript.*--changed": "--tests=20",
    r"^fuzz(?!.*--(focus|timing|format|ops|baseline|backend examples))": "--corpus=model.onnx",
    r"^fuzz.*--focus Gelu": "--corpus=examples/gelu.onnxtxt",
    r"^fuzz.*--timing": "--floor=1us --ops=Add --dtypes=float32",
    r"^fuzz(?!.*--changed).*(--baseline|tiny_compiler)": "--ops=Add --dtypes=float32",
    r"^fuzz.*--format torch": "--corpus=examples/windows.py --no-reduce",
    r"^fuzz.*--format relax": "--ops=add",
    r"^doctor$": "--backend=onnxruntime",
    r"^bench --backend": "--workloads=elementwise",
}


def commands_in(page):
    blocks = re.findall(r"```(?:sh|yaml)\n(.*?)```", page.read_text(), re.DOTALL)
    text = re.sub(r"\\\n|\n +(?=--)", " ", "\n".join(blocks))
    found = re.findall(r"(?:^|[ :])tensorsmith +([a-z].*)", text, re.MULTILINE)
    return [shlex.split(command, comments=True) for command in found]


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    """What the pages take for granted: a model, other builds, and earlier campaigns."""
    folder = tmp_path_factory.mktemp("docs")
    (folder / "my/models").mkdir(parents=True)
    for name in ("model.onnx", "my/models/pool.onnx"):
        onnx.save(onnx.parser.parse_model(MODEL), folder / name)
    np.savez(folder / "in.npz", x=np.arange(6, dtype=np.float32).reshape(1, 1, 6))
    for name in ("examples", "regressions"):
        (folder / name).symlink_to(ROOT / name)
    for name in ("old", "other", "yesterday", "release", "main"):
        (folder / name).symlink_to(sys.prefix)
    fault = planted_in("onnxscript")[2]
    changed = overlay(folder / "changed", [replace(fault, new=f"[{fault.old}][0]")])
    (folder / "pr/bin").mkdir(parents=True)
    script = f'#!/bin/sh\nPYTHONPATH={changed} exec {sys.executable} "$@"'
    (folder / "pr/bin/python").write_text(script)
    (folder / "pr/bin/python").chmod(0o755)
    (folder / "tvm").mkdir()
    (folder / "tvm/.venv").symlink_to(sys.prefix)
    (folder / "still-crashes.sh").write_text('#!/bin/sh\ngrep -q AveragePool "$1/model.onnx"')
    (folder / "still-crashes.sh").chmod(0o755)
    flags = ["--backend=onnxruntime", "--tests=2", "--jobs=1", f"--corpus={folder}/model.onnx"]
    for name in ("campaign", "nightly", "shard-1", "shard-2"):
        assert run(["fuzz", *flags, f"--out={folder}/out/{name}"]) == 1
    suite = [f"{folder}/tests/suite", f"{folder}/out/campaign"]
    assert run(["regress", "add", *suite]) == 0
    return folder


@pytest.mark.parametrize(
    "page",
    [
        pytest.param(page, id=page.name, marks=[pytest.mark.slow] * page.name.startswith("torch"))
        for page in filter(commands_in, PAGES)
    ],
)
def test_the_commands_of_a_page_work_in_their_order(page, workspace, monkeypatch, capfd):
    monkeypatch.chdir(workspace)
    monkeypatch.setenv("HOME", str(workspace))
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=":")
    with Campaign(workspace / "out/campaign") as campaign:
        some_id = campaign.read_findings()[0].id
    for words in commands_in(page):
        parse(words)
        line = " ".join(words)
        if (
            page.name not in ONLY_PARSED and "torch,python=pr" not in line
        ):  # `pr` changes onnxscript
            more = " ".join(flags for key, flags in SHORTCUTS.items() if re.search(key, line))
            words = [some_id if word == "7f3a" else word for word in [*words, *more.split()]]
            words += ["--tests=6"] * ("out/nightly" in line and words[0] == "fuzz")
            assert run(words) in (0, 1), f"{line}\n{capfd.readouterr().err}"
    with Campaign(workspace / "out/campaign") as campaign:
        campaign.mark(campaign.find(some_id), "open")


def parse(words):
    command, words = typer.main.get_command(app), list(words)
    while words and words[0] in getattr(command, "commands", ()):
        command = command.commands[words.pop(0)]
    command.make_context("tensorsmith", words)


def test_a_flag_that_does_not_exist_would_be_noticed():
    with pytest.raises(typer.TyperException):
        parse(["regress", "run", "suite", "--junk"])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for target, anchor in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE) if anchor else [""]
        assert anchor in (re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings)


def test_the_readme_lists_every_page():
    assert all(f"]({page.relative_to(ROOT)})" in PAGES[0].read_text() for page in PAGES[1:])


def test_the_page_of_bugs_is_up_to_date_and_lists_each_case_once():
    page = LIST_BUGS["page"]()
    assert page == (ROOT / "docs/bugs.md").read_text()
    listed = [ROOT / path for path in re.findall(r"\(\.\./(regressions/.*?)/repro.py\)", page)]
    assert sorted(listed) == sorted(Suite(ROOT / "regressions").folders())


def test_the_readme_counts_the_lines_of_the_page_of_bugs():
    readme = PAGES[0].read_text()
    assert readme == LIST_BUGS["readme"]()
    _, *sections, _ = (ROOT / "docs/bugs.md").read_text().split("\n## ")
    ordinary, corners, fixed = (len(re.findall(r"\n\| .*repro.py", text)) for text in sections)
    sentence = re.search(r"It has found .*", readme)[0]
    assert list(map(int, re.findall(r"\d+", sentence))) == [ordinary + corners, corners, fixed]


def test_what_is_counted_as_live_or_fixed_was_run_on_the_pinned_release():
    fixed, projects, pins = (LIST_BUGS[name] for name in ("FIXED", "PROJECTS", "PINS"))
    for bug in LIST_BUGS["cases"]():
        _, package = projects[fixed.get(bug.group, [bug.group])[0]]
        assert bug.test["version"].partition("+")[0] == pins[package], bug.name
        assert bug.uncounted or (bug.test["verdict"] == "ok") == (bug.group in fixed), bug.name


def test_a_listed_repro_stands_alone():
    scripts = sorted(ROOT.glob("regressions/onnxruntime/*/repro.py"))[::5]
    assert scripts and [script for script in scripts if not shows_its_bug(script)] == []


def test_the_repro_of_a_fixed_bug_passes():
    scripts = sorted(ROOT.glob("regressions/fixed/*/repro.py"))[::5]
    assert {run_alone(script).returncode for script in scripts} == {0}


@pytest.mark.parametrize("verdict", ["wrong", "error", "crash", "hang"])
def test_a_broken_repro_does_not_count_as_showing_its_bug(verdict, tmp_path):
    test = f'[[test]]\nverdict = "{verdict}"\nsymptom = "ValueError: the axis is out of range"'
    (tmp_path / "expected.toml").write_text(test)
    (tmp_path / "repro.py").write_text("int('x')")
    assert not shows_its_bug(tmp_path / "repro.py")
