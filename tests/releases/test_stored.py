"""What a release stored opens whole. Each archive is what `make.sh` wrote with that release."""

import json
import shutil
import tarfile
from operator import itemgetter
from pathlib import Path

import pytest

from tensorsmith.__main__ import run

HERE = Path(__file__).parent
ID = itemgetter("id")
SLOW, SEGFAULT = "tests/faulty/slow.py,env.DAWDLE=1", "tests/faulty/segfault.py"


@pytest.fixture(params=sorted(HERE.glob("*.tar.gz")), ids=lambda path: path.name.partition(".")[0])
def stored(request, tmp_path, monkeypatch):
    with tarfile.open(request.param) as archive:
        archive.extractall(tmp_path, filter="data")
    (tmp_path / "tests").symlink_to(HERE.parent)  # the faulty back ends are named by relative path
    monkeypatch.chdir(tmp_path)
    return Path("stored")


@pytest.fixture
def printed(capfd):
    def command(*arguments, status=0):
        ended = run([*map(str, arguments), "--json"])
        out, err = capfd.readouterr()
        assert ended == status, err
        return [json.loads(line) for line in out.splitlines()]

    return command


def lines_of(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def under(keys, lines):
    """Later releases may add keys."""
    return [{key: line[key] for key in keys} for line in lines]


@pytest.mark.parametrize("name", ["campaign", "untriaged"])
def test_a_campaign_has_the_same_status(stored, printed, name):
    then = lines_of(stored / f"{name}-status.json")
    assert under(then[0], printed("status", stored / name)) == then


def test_findings_are_listed_as_they_were_also_after_a_merge(stored, printed):
    then = lines_of(stored / "findings.json")
    keys = then[0].keys() - {"path", "new"}
    printed("merge", stored / "campaign", "--out", "merged")
    for campaign in (stored / "campaign", "merged"):
        now = printed("findings", campaign, "--all")  # the most severe come first
        assert under(keys, sorted(now, key=ID)) == under(keys, sorted(then, key=ID))


def test_findings_replay_and_are_reported(stored, printed):
    then = {line["id"]: line["verdict"] for line in lines_of(stored / "findings.json")}
    now = printed("check", stored / "campaign", status=1)
    assert {line["id"]: line["verdict"] for line in now} == then
    printed("report", stored / "campaign", "--out", "report.html")
    assert all(id_ in Path("report.html").read_text() for id_ in then)


def test_stored_hits_get_the_ids_in_the_known_bugs_file(stored, printed):
    backends = [f"--backend={spec}" for spec in ("onnxruntime", SLOW, SEGFAULT)]
    known = ["--known", stored / "known-bugs.txt"]
    printed("fuzz", *backends, *known, "--tests=1", "--jobs=1", "--out", stored / "untriaged")
    now = printed("findings", stored / "untriaged", "--all")
    then = lines_of(stored / "findings.json")
    assert [line["state"] for line in now] == ["known"] * len(then)
    assert set(map(ID, then)) <= {id_ for line in now for id_ in (line["id"], *line["former_ids"])}


def test_a_suite_gives_the_same_results(stored, printed):
    keys = ("case", "backend", "status", "verdict", "expected")
    then = lines_of(stored / "suite-run.json")
    assert under(keys, printed("regress", "run", stored / "suite")) == under(keys, then)


def test_an_old_bug_on_int8_does_not_hide_a_new_one_on_float32(stored, printed):
    def fuzz(faults, out, *flags, status):
        backend = f"--backend=tests/faulty/particular.py,env.FAULTS={faults}"
        graphs = ("--ops=Abs", "--nodes=1", "--dtypes=int8,float32", "--seed=2", "--tests=90")
        return printed("fuzz", backend, *graphs, "--jobs=1", *flags, "--out", out, status=status)

    for name in ("same", "worse"):
        shutil.copytree(stored / "int8", name)
    fuzz("int8", "same", status=0)
    assert [line["state"] for line in printed("findings", "same", "--all")] == ["ignored"]
    assert [line["title"] for line in fuzz("float32", "worse", status=1)] == ["Abs on float32"]

    fuzz("int8", "listed", "--known", stored / "int8.txt", status=0)
    printed("findings", "listed", "--save-known", stored / "int8.txt", "--only-listed")
    fuzz("int8", "quiet", "--known", stored / "int8.txt", status=0)
    fuzz("int8+float32", "loud", "--known", stored / "int8.txt", status=1)
