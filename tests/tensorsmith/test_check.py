import pytest

NEGATION = "g (float[3] x) => (float[3] y) { y = Neg(x) }"
VENDOR = "g (float[3, 3] x) => (float[3, 3] y) { t = com.microsoft.Trilu(x)\n y = Neg(t) }"
FLAKY = """
import pathlib, planted
class Prepared(planted.Correct):
    def run(self, inputs):
        mark = pathlib.Path(__file__).with_suffix(".ran")
        first = not mark.exists()
        mark.touch()
        return [planted.spoiled(y) if first else y for y in super().run(inputs)]
prepare = Prepared
"""


def verdicts(done):
    return {line["backend"]: line["verdict"] for line in done.lines}


def test_a_real_bug_is_wrong_above_the_level_that_gets_it_right(tensorsmith, div_mul):
    done = tensorsmith("check", div_mul, "--backend", "onnxruntime", "--json")
    right, wrong, *_ = done.lines
    assert done.status == 1
    assert (right["backend"], right["verdict"]) == ("onnxruntime:disable", "ok")
    assert (wrong["verdict"], wrong["evidence"]["output"]) == ("wrong", "z")
    assert wrong["others"]["onnxruntime:disable"] == "ok" and not wrong["marks"]


def test_a_run_in_which_all_was_refused_does_not_look_clean(tensorsmith, text_case, faulty):
    done = tensorsmith("check", text_case(NEGATION), "--backend", faulty("refuses"), "--json")
    assert done.is_refusal("refused") and done.lines[0]["verdict"] == "unsupported"


def test_one_unreadable_case_does_not_hide_the_others(tensorsmith, text_case):
    cases = [text_case("nonsense", name="bad"), text_case(NEGATION)]
    done = tensorsmith("check", *cases, "--backend", "onnxruntime:all", "--json")
    assert done.status == 2 and verdicts(done) == {"onnxruntime:all": "ok"}


def test_without_a_reference_back_ends_are_compared(tensorsmith, text_case, faulty):
    backends = ("--backend", "onnxruntime:all", "--backend", faulty("wrong"))
    right, wrong = tensorsmith("check", text_case(VENDOR), *backends, "--json").lines
    assert (right["verdict"], wrong["verdict"]) == ("ok", "wrong")
    assert "compared with onnxruntime:disable" in wrong["note"]


def test_a_failure_that_does_not_recur_is_marked_flaky(tensorsmith, text_case, faulty, tmp_path):
    (tmp_path / "flaky.py").write_text(FLAKY)
    spec = f"{tmp_path / 'flaky.py'},env.PYTHONPATH={faulty('').removesuffix('.py')}"
    (line,) = tensorsmith("check", text_case(NEGATION), "--backend", spec, "--json").lines
    assert (line["verdict"], line["marks"]) == ("wrong", ["flaky"])


def test_equivalent_graphs_are_checked_on_request(tensorsmith, text_case):
    case = text_case("g (float[2, 3] x) => (float[2, 3] y) { t = Softmax(x)\n y = Add(t, x) }")
    done = tensorsmith("check", case, "--backend", "onnxruntime:all", "--equivalents", "--json")
    assert done.status == 0 and len({line["equivalent"] for line in done.lines}) > 2


@pytest.mark.parametrize("name", ["[red]x[/bold]", "a\x1b[2Jb"])
def test_a_name_is_printed_as_text(tensorsmith, text_case, faulty, name):
    case = text_case(f'g (float[3] x) => (float[3] "{name}") {{ "{name}" = Neg(x) }}')
    done = tensorsmith("check", case, "--backend", faulty("wrong"))
    assert done.status == 1 and name.replace("\x1b", "?") in done.out


def test_an_error_with_no_message_says_where_it_was_raised(tensorsmith, text_case, tmp_path):
    (backend := tmp_path / "mute.py").write_text(
        "def prepare(model):\n    assert not model.graph.node\n"
    )
    case = text_case("g (float[3] x) => (float[3] y) { y = Neg(x) }")
    done = tensorsmith("check", case, "--backend", backend)
    assert "AssertionError in prepare (mute.py:2): assert not model.graph.node" in done.out


def test_a_kernel_is_not_its_own_reference(tensorsmith, text_case):
    case = text_case("""g (float[2, 2] x) => (float[2, 2] y, float[2, 2] z) {
      t = com.microsoft.Trilu(x)
      y = Neg(t)
      z = Abs(x)
    }""")
    (line,) = tensorsmith("check", case, "--backend", "onnxruntime:all", "--json").lines
    assert (line["verdict"], line["judged"]) == ("ok", 0.75)
    assert "1 node went unchecked" in line["note"] and "Trilu (t)" in line["note"]
