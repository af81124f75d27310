"""What import-linter cannot see: names in strings, comments and templates."""

import ast
import re
from collections import Counter
from pathlib import Path

import pytest

from tensorsmith.backends.compiler import compiler_of
from tensorsmith.backends.spec import BUILT_IN, Spec

ROOT = Path(__file__).parents[1]
GENERIC = ("campaign", "execute", "feedback", "regress", "timing", "triage")


@pytest.mark.parametrize("folder", GENERIC)
def test_campaigns_triage_and_suites_name_no_compiler(folder):
    names = re.compile("|".join([*BUILT_IN, "onnx runtime", "inductor", "dynamo"]), re.IGNORECASE)
    files = [p for p in (ROOT / "tensorsmith" / folder).rglob("*") if p.suffix in (".py", ".jinja")]
    assert files
    assert [str(path) for path in files if names.search(path.read_text("utf-8"))] == []


@pytest.mark.parametrize("name", [*BUILT_IN, "users_file.py"])
def test_a_compiler_has_its_driver_and_templates_in_its_folder(name):
    compiler = compiler_of(Spec(name))
    assert compiler.driver.__module__.split(".")[-2] == compiler.templates.parent.name
    for template in ("issue.md", *(f"{format}.py" for format in compiler.formats)):
        assert (compiler.templates / f"{template}.jinja").is_file()


def source_trees():
    folders = (ROOT / name for name in ("backends", "graphgen", "oracles", "tensorsmith"))
    return {path: ast.parse(path.read_bytes()) for each in folders for path in each.rglob("*.py")}


def test_a_name_means_one_class():
    """The API's `Verdict` and `Finding` are the public faces of the classes so called."""
    classes = (node for tree in source_trees().values() for node in tree.body)
    counts = Counter(node.name for node in classes if isinstance(node, ast.ClassDef))
    assert {name for name, count in counts.items() if count > 1} == {"Verdict", "Finding"}
