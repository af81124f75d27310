import textwrap
from pathlib import Path

import pytest

from tensorsmith.backends.compiler import parse_spec
from tensorsmith.backends.outcome import Status
from tensorsmith.backends.runner.workers import Workers
from tensorsmith.graphgen.errors import BadInput

DOCUMENT = Path(__file__).parents[2] / "docs" / "adding-a-compiler.md"
EXAMPLE = Path(__file__).parents[2] / "examples" / "tiny_compiler.py"
ECHO = """
    class Echo:
        def run(self, inputs):
            return inputs
"""


@pytest.fixture
def write(tmp_path):
    def write_backend(*sources):
        path = tmp_path / "mine.py"
        path.write_text("\n".join(map(textwrap.dedent, sources)))
        return str(path)

    return write_backend


@pytest.mark.parametrize(
    "source",
    [
        "def prepare(model): return Echo()",
        "class Mine:\n def prepare(self, model): return Echo()",
        "from onnx.backend.base import Backend\n"
        "class Mine(Backend):\n @classmethod\n def prepare(cls, model): return Echo()",
        "class Mine:\n def __init__(self, made): self.made = made\n"
        " def prepare(self, model): return self.made\nbackend = Mine(Echo())",
    ],
    ids=["function", "class", "onnx backend", "object"],
)
def test_every_form_of_the_backend_api_loads(source, write, negation):
    with Workers() as workers:
        outcome = workers.run(negation, parse_spec(write(ECHO, source)))
    assert outcome.outputs[1][0].tolist() == [3, 4]
    assert not outcome.violation  # an output may alias the input of its own call


def test_the_documented_example_works(make_case):
    assert EXAMPLE.read_text() in DOCUMENT.read_text()
    case = make_case("(float x) => (float y) { a = Neg(x) b = Neg(x) y = Add(a, b) }", [1])
    with Workers() as workers:
        build = workers.describe(parse_spec(str(EXAMPLE)))
        assert (build.version, build.control_level, build.can_dry_run) == ("1.0", "plain", False)
        levels = workers.expand(parse_spec(str(EXAMPLE)))
        assert [spec.level for spec in levels] == ["plain", "optimised"]
        outcome = workers.run(case, levels[1])
        assert (outcome.outputs[0][0], outcome.rewrites) == (-2, ("cse",))
        assert workers.run(case, levels[1].without_passes(["cse"])).rewrites == ()
        mistakes = {":plian": "mean plain", ",bord=1": "unknown key", ",disable=cs": "mean cse"}
        for ending, hint in {**mistakes, ",option.speed=1": "options"}.items():
            with pytest.raises(BadInput, match=hint):
                workers.describe(parse_spec(f"{EXAMPLE}{ending}"))


@pytest.mark.parametrize("name", ["tiny_compiler", "tiny-plug-in"])
def test_a_back_end_is_found_by_module_or_entry_point(name, negation, tmp_path, monkeypatch):
    (record := tmp_path / "tiny-1.0.dist-info").mkdir()
    (record / "METADATA").write_text("Name: tiny\nVersion: 1.0\n")
    (record / "entry_points.txt").write_text("[tensorsmith.backends]\ntiny-plug-in = tiny_compiler")
    monkeypatch.setenv("PYTHONPATH", f"{tmp_path}:{EXAMPLE.parent}")
    for folder in (tmp_path, EXAMPLE.parent):
        monkeypatch.syspath_prepend(folder)
    with Workers() as workers:
        assert workers.describe(parse_spec(name)).path == str(EXAMPLE)
        assert workers.run(negation, parse_spec(f"{name}:plain")).outputs[0][0].tolist() == [-1, 2]


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("def prepare(", "SyntaxError"),
        ("import no_such_module", "no_such_module"),
        ("x = 1", "no prepare"),
        ("import os; os.abort()", "SIGABRT"),
    ],
)
def test_a_file_that_does_not_load_is_bad_input(source, words, write):
    with Workers() as workers, pytest.raises(BadInput, match=words):
        workers.describe(parse_spec(write(source)))


def test_not_implemented_is_a_refusal(workers, faulty, harmless):
    assert workers.run(harmless, faulty("refuses")).status is Status.REFUSED


def test_keys_and_variables_reach_the_backend(workers, faulty, harmless):
    assert workers.run(harmless, faulty("raises")).status is Status.RAN
    for keys in (",trigger=Relu", ",env.FAULTY_TRIGGER=Relu"):
        assert workers.run(harmless, faulty("raises", keys)).status is Status.ERROR


def test_the_fingerprint_follows_the_file(write):
    def fingerprint(source):
        with Workers() as workers:
            return workers.describe(parse_spec(write(source))).fingerprint

    assert fingerprint("def prepare(model): 1") != fingerprint("def prepare(model): 2")


def test_a_flood_of_output_is_cut_to_its_tail_which_titles_the_crash(write, harmless):
    source = """
        import os
        def prepare(model):
            print("noise\\n" * 5_000_000)
            print("SUMMARY: AddressSanitizer: heap-buffer-overflow in pack")
            os._exit(1)
    """
    with Workers() as workers:
        outcome = workers.run(harmless, parse_spec(write(source)))
    assert outcome.message == "exited with status 1: AddressSanitizer: heap-buffer-overflow in pack"
    assert len(outcome.detail) < 20_000


def test_closing_lets_the_worker_exit_by_itself(write, tmp_path):
    source = f"""
        import atexit, pathlib
        atexit.register(pathlib.Path({str(tmp_path / "counters")!r}).touch)
        def prepare(model): pass
    """
    with Workers() as workers:
        workers.describe(parse_spec(write(source)))
    assert (tmp_path / "counters").exists()


def test_the_memory_of_a_worker_s_children_counts(write, harmless):
    source = """
        import subprocess, sys
        def prepare(model):
            hoard = "import time; hoard = b'x' * (500 << 20); time.sleep(600)"
            subprocess.run([sys.executable, "-c", hoard])
    """
    with Workers(memory=400 << 20) as workers:
        assert "memory limit" in workers.run(harmless, parse_spec(write(source))).message


def test_a_slow_leak_is_not_blamed_on_a_test(write, harmless):
    source = """
        import time
        leaked = []
        def prepare(model):
            leaked.append(b"x" * (50 << 20))
            time.sleep(0.1)
            return Echo()
    """
    with Workers(memory=400 << 20) as workers:
        spec = parse_spec(write(ECHO, source))
        assert {workers.run(harmless, spec).status for _ in range(10)} == {Status.RAN}
