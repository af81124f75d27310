"""Probes show which blocks ran, and change nothing else."""

import ast
import inspect
import textwrap
from pathlib import Path

import pytest

from tensorsmith.backends.probes.board import BoardReader, BoardWriter
from tensorsmith.backends.probes.instrumenting import FLAGS, SourceCache
from tensorsmith.backends.probes.outline import functions_of, probes_in

SOURCE = '''"""A module."""
from __future__ import annotations
import enum

class Colour(enum.Enum):
    RED = 1
    if True:
        BLUE = 2

def nothing():
    """Only this."""

def sign(x):
    """Its docstring."""
    if x < 0:
        return "negative"
    try:
        1 / x
    except ZeroDivisionError:
        kind = "zero"
    else:
        match x:
            case 1:
                kind = "one"
            case _:
                kind = "many"
    return kind
'''


@pytest.fixture
def load(tmp_path):
    reader, writer = BoardReader(tmp_path), BoardWriter(tmp_path)

    def loaded(source, path="m.py"):
        ids, code = SourceCache(tmp_path / "cache").instrumented("m.py", path, source.encode())
        exec(code, module := {FLAGS: writer.flags_for(ids)})
        lines = dict(probes_in("m.py", [f.outline() for f in functions_of(ast.parse(source))]))
        return module, lambda: sorted(line for probe in reader.take() for line in lines[probe])

    return loaded


@pytest.mark.parametrize(
    ("x", "kind", "lines"),
    [
        (-1, "negative", [15, 16]),
        (0, "zero", [15, 17, 18, 20, 27]),
        (1, "one", [15, 17, 18, 22, 24, 27]),
    ],
)
def test_the_lines_that_ran_are_told(load, x, kind, lines):
    module, ran = load(SOURCE)
    assert (module["sign"](x), ran(), ran()) == (kind, lines, [])


def test_docstrings_and_classes_stay_as_they_were(load):
    module, _ = load(SOURCE)
    docs = [module["__doc__"], module["nothing"].__doc__, module["sign"].__doc__]
    assert docs == ["A module.", "Only this.", "Its docstring."]
    assert [each.name for each in module["Colour"]] == ["RED", "BLUE"]


def test_cached_code_serves_the_same_file_in_another_place(load, tmp_path):
    load(SOURCE, "here/m.py")
    entries = sorted((tmp_path / "cache").iterdir())
    module, ran = load(SOURCE, "there/m.py")
    assert sorted((tmp_path / "cache").iterdir()) == entries
    assert (module["sign"].__code__.co_filename, module["sign"](-1)) == ("there/m.py", "negative")
    assert ran() == [15, 16]


def test_a_functions_first_probe_outlasts_edits_of_its_file():
    def first(source):
        outline = [each.outline() for each in functions_of(ast.parse(source))]
        return next(probes_in("m.py", [each for each in outline if each.name == "sign"]))[0]

    assert first(SOURCE) == first(SOURCE.replace("nothing():", "other():\n    pass\n"))


def test_a_library_computes_the_same_with_probes(load):
    module, ran = load(Path(inspect.getfile(textwrap)).read_text())
    assert module["fill"](SOURCE, 17) == textwrap.fill(SOURCE, 17)
    assert len(ran()) > 50
