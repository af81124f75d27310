"""Known-bugs files, and what a signature covers."""

import json
import shlex

import pytest

from tensorsmith.graphgen.errors import BadInput
from tensorsmith.known import read_known
from tensorsmith.signature import Signature

ABS = ("--ops=Abs,Neg", "--dtypes=int8,float32", "--jobs=1", "--seed=1", "--strategies=random")


def signature(op="Abs", **needs):
    return Signature("c", ("wrong",), (), (op,), ((op, ()),), needs=needs)


@pytest.mark.parametrize(
    ("wide", "narrow"),
    [
        (("int8", "float32"), ("int8",)),
        (("8..",), ("12..20", "33")),
        (("1 mod 2",), ("7",)),
        (("not 0",), ("not 0", "not 1")),
        (("not 0",), ("1",)),
    ],
)
def test_a_bug_covers_those_that_need_more_and_not_the_reverse(wide, narrow):
    wide, narrow = signature(x=wide), signature(x=narrow)
    assert wide.covers(narrow) and not narrow.covers(wide)
    assert signature().covers(wide) and not wide.covers(signature())
    assert not signature("Neg").covers(narrow)


def test_a_hit_beyond_a_need_widens_it_or_drops_its_rule():
    wider = signature(a=("int8",), b=("not 0",), c=("8..",)).widened(
        {"a": "int4", "b": "0", "c": "2"}
    )
    assert wider.needs == {"a": ("int8", "int4")}


def test_a_file_edited_by_hand_on_windows_is_read(tmp_path):
    entry = json.dumps({"signature": {"compiler": "c", "symptom": ["error", "# lost"]}})
    text = "# ours\r\nFormat 2\r\n\r\n  0123456789  # one\r\nABCDEF0123 with a remark\r\n"
    (tmp_path / "known.txt").write_bytes(f"{text}ABCDEF0124 V2 {entry} # two".encode("utf-8-sig"))
    known = read_known(tmp_path / "known.txt")
    assert known.bare_ids == {"0123456789", "abcdef0123"}
    assert known.signatures == [Signature("c", ("error", "# lost"))]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("\n0123", "line 2: '0123'"),
        ("format 3", "format 3"),
        ('0123456789 v2 {"signature": {"comp', "line 1: the signature is damaged"),
        ('0123456789 v2 {"signature": 3}', "line 1: the signature is damaged"),
    ],
)
def test_what_cannot_be_read_is_named(tmp_path, text, words):
    (tmp_path / "known.txt").write_text(text)
    with pytest.raises(BadInput, match=words):
        read_known(tmp_path / "known.txt")


@pytest.fixture
def command(tensorsmith, tmp_path):
    return lambda *arguments: tensorsmith(*arguments, cwd=tmp_path)


@pytest.fixture
def fuzz(command, faulty):
    def run(out, faults, *flags, tests=200, nodes=1):
        backend = f"--backend={faulty('particular')},env.FAULTS={faults}"
        return command(
            "fuzz", backend, *ABS, f"--nodes={nodes}", f"--tests={tests}", *flags, "--out", out
        )

    return run


def test_a_file_silences_only_while_it_is_given(fuzz, command):
    fuzz("first", "int8")
    command("findings", "first", "--save-known=known.txt")
    assert fuzz("next", "int8", "--known=known.txt").status == 0
    assert fuzz("next", "int8").status == 1


def test_an_entry_whose_bug_is_gone_is_stale_and_one_that_is_half_gone_is_not(fuzz, command):
    fuzz("first", "int8+float32")
    command("findings", "first", "--save-known=known.txt")
    for faults in ("int8", "float32"):
        half = fuzz(faults, faults, "--known=known.txt")
        assert half.status == 0 and "stale" not in half.err
    gone = fuzz("gone", "", "--known=known.txt")
    assert gone.status == 0 and "stale, as its bug no longer shows: known.txt:3" in gone.err


def test_a_known_bug_does_not_hide_another_in_the_same_graph(fuzz, command, text_case):
    fuzz("first", "float32")
    command("findings", "first", "--save-known=known.txt")
    both = text_case("g (float[3] x) => (float[3] y, float[3] z) { y = Abs(x) z = Neg(x) }")
    flags = ("--known=known.txt", f"--corpus={both}", "--strategies=seed", "--json")
    assert [f["culprit"] for f in fuzz("next", "float32+neg", *flags, tests=1).lines] == ["Neg"]


def test_an_ignored_finding_does_not_take_another_dtype(fuzz, command):
    (first,) = fuzz("nightly", "int8", "--json").lines
    command("findings", "nightly", "--ignore", first["id"])
    (new,) = fuzz("nightly", "int8+float32", "--json").lines
    assert new["title"] == "Abs on float32" and new["id"] != first["id"]


def test_a_bare_id_is_named_and_its_upgrade_lists_no_other_bug(fuzz, command, tmp_path):
    (first,) = fuzz("first", "int8", "--json").lines
    (tmp_path / "known.txt").write_text(f"format 1\n{first['id']} v2  # filed | see the tracker\n")
    coarse = fuzz("next", "int8+neg", "--known=known.txt")
    assert f"silenced only by an old, coarse id: {first['id']}" in coarse.err
    assert command(*shlex.split(coarse.err.partition("file: tensorsmith ")[2])).status == 0
    (line,) = read_known(tmp_path / "known.txt").lines
    assert line.entry.signature.needs == {"Abs.dtype": ("int8",)}
    assert line.remark == "filed | see the tracker"
    assert fuzz("last", "float32", "--known=known.txt").status == 1


@pytest.mark.parametrize("fault", ["lost", "race"])
def test_a_lost_operator_or_a_race_fails_the_gate_until_it_is_known(fault, fuzz, command, faulty):
    clean, same = (f"--baseline={faulty('particular')},env.FAULTS={each}" for each in ("", fault))
    assert fuzz("new", fault, clean, tests=150).status == 1
    assert fuzz("old", fault, same, tests=150).status == 0
    command("findings", "new", "--save-known=known.txt")
    assert fuzz("known", fault, clean, "--known=known.txt", tests=150).status == 0
    assert fuzz("other", f"{fault}+neg", clean, "--known=known.txt", tests=60).status == 1


def test_a_race_that_recurs_by_luck_is_still_one_flaky_finding(fuzz):
    (finding,) = fuzz("out", "lucky", "--json", tests=30).lines
    assert "flaky" in finding["marks"]


def test_each_kind_of_inherited_failure_is_listed_with_a_case(fuzz, command, faulty):
    baseline = f"--baseline={faulty('particular')},env.FAULTS=int8+neg"
    assert fuzz("gate", "int8+neg", baseline, nodes=2, tests=800).status == 0
    lines = command("findings", "gate", "--all", "--json").lines
    assert sorted((f["culprit"], f["state"]) for f in lines) == [
        ("Abs", "inherited"),
        ("Neg", "inherited"),
    ]
    assert command("check", "gate").status == 1
