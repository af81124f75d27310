"""From two versions of a file to the lines that count as changed, and the clues in them."""

from difflib import unified_diff

import pytest

from tensorsmith.backends.sources import Sources
from tensorsmith.coverage.differences import FileEdit, in_a_diff, read_diff
from tensorsmith.coverage.python_places import places_in
from tensorsmith.graphgen.errors import BadInput

OLD = '''import ops

LIMIT = 8


@register("Pad")
def fuse_pad_into_conv(node):
    """Fuses."""
    if node.mode != "constant":
        return None
    if node.size > LIMIT:
        node.split()
        node.tidy()
    return ops.Conv(
        node.x,
        strides=node.strides,
    )


def unrelated(node):
    return ops.Gelu(node)
'''


def places(old, new):
    assert old in OLD
    edit = FileEdit("c/m.py", OLD.split("\n"), OLD.replace(old, new).split("\n"))
    return list(places_in(edit, ()))


@pytest.mark.parametrize(
    ("old", "new", "lines"),
    [
        ("size > LIMIT", "size >= LIMIT", [11]),
        ('    if node.mode != "constant":\n        return None\n', "", [9]),
        ("        node.tidy()", "    node.tidy()", [13]),
        ("        strides=node.strides,\n", "", [16]),
        ("strides=node.strides", "strides=None", [16]),
        ("node.split()", "# why\n        node.split(2)", [13]),
        ('"Pad"', '"Pad", "Slice"', [6]),
        ("Fuses.", "It fuses.", []),
        ("node.split()", "node.split()  # why", []),
        (
            "(\n        node.x,\n        strides=node.strides,\n    )",
            "(node.x, strides=node.strides)",
            [],
        ),
    ],
)
def test_only_lines_that_mean_something_else_count(old, new, lines):
    assert [line for place in places(old, new) for line in place.lines] == lines


def test_a_constant_has_run_when_a_function_that_reads_it_has():
    (constant,), (body,) = places("LIMIT = 8", "LIMIT = 9"), places("mode !=", "mode ==")
    assert constant.lines[3] == body.lines[9]
    assert 9 in constant.clues.numbers


def test_the_nearest_names_weigh_most():
    (place,) = places("mode !=", "mode ==")
    weights = [place.clues.weight(name) for name in ("Pad", "Conv", "Gelu")]
    assert weights[0] > weights[1] > weights[2] == 0


@pytest.fixture
def from_a_diff(tmp_path):
    (tmp_path / "c").mkdir()

    def edits(built, name="b/python/c/m.py", save=str.encode):
        (tmp_path / "c/m.py").write_text(built)
        old, new = (text.splitlines(True) for text in (OLD, OLD.replace("> LIMIT", ">= LIMIT")))
        (tmp_path / "pr.diff").write_bytes(save("".join(unified_diff(old, new, name, name))))
        return list(
            in_a_diff(read_diff(tmp_path / "pr.diff"), Sources({"c": tmp_path / "c"}, ["c"]))
        )

    return edits


@pytest.mark.parametrize("name", ["b/python/c/m.py", "c/m.py", "m.py"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_diff_is_found_in_the_build_though_its_lines_have_moved(from_a_diff, name, encoding):
    built = "import os\n" + OLD.replace("> LIMIT", ">= LIMIT")
    (edit,) = from_a_diff(built, name, lambda text: text.replace("\n", "\r\n").encode(encoding))
    assert [(p.file, list(p.lines)) for p in places_in(edit, ())] == [("c/m.py", [12])]


def test_a_diff_that_the_build_lacks_is_refused(from_a_diff):
    with pytest.raises(BadInput, match=r"c/m\.py lacks the lines"):
        from_a_diff(OLD)
