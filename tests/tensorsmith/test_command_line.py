import shutil
import zipfile
from pathlib import Path

import onnx
import pytest
from typer import BadParameter

from tensorsmith.flags import duration, size

ROOT = Path(__file__).parents[2]
NEGATION = "g (float[3] x) => (float[3] y) { y = Neg(x) }"
COMMANDS = ("doctor", "ops", "generate", "check", "fuzz", "status", "findings", "reduce")
COMMANDS += ("bench", "regress", "report", "merge")


def test_help_imports_no_compiler_and_no_numerics(python):
    done = python("-X", "importtime", "-m", "tensorsmith", "--help")
    imported = {line.rpartition("|")[2].strip() for line in done.err.splitlines()}
    assert done.status == 0 and all(command in done.out for command in COMMANDS)
    assert imported.isdisjoint({"numpy", "onnx", "onnxruntime", "tvm", "torch", "z3"})


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_an_example(tensorsmith, command):
    assert f"    tensorsmith {command}" in tensorsmith(command, "--help").out


def test_times_and_sizes_are_read_as_people_write_them():
    assert [duration(text) for text in ("90", "1.5m", "1h30m", "10 min")] == [90, 90, 5400, 600]
    assert [size(text) for text in ("512", "512M", "0.5GiB")] == [2**29] * 3
    for parse, text in [(duration, "0"), (duration, "5ms"), (duration, "-1"), (size, "lots")]:
        with pytest.raises(BadParameter):
            parse(text)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("check missing.onnx --backend onnxruntime", "missing.onnx does not exist"),
        ("check case --backend onxruntime", "Did you mean onnxruntime?"),
        ("check case --backend onnxruntime:fast", "no level 'fast'"),
        ("check case --backend onnxruntime,speed=1", "no key 'speed'"),
        ("check case", "Missing option '--backend'"),
        ("fuzz --backend onnxruntime --out new", "--time 10m"),
        ("fuzz --backend onnxruntime --tests 1 --out case", "holds other files"),
        ("generate -n 1 --ops Conb --out new", "Conv"),
        ("status case", "is not a campaign"),
        ("reduce case --out new", "--backend SPEC and --test COMMAND"),
        ("reduce case --backend onnxruntime --out .", "holds the case itself"),
    ],
)
def test_bad_input_is_one_line_and_changes_nothing(tensorsmith, text_case, arguments, words):
    folder = text_case(NEGATION).parent
    before = sorted(folder.rglob("*"))
    assert tensorsmith(*arguments.split(), cwd=folder).is_refusal(words)
    assert sorted(folder.rglob("*")) == before


def test_it_runs_from_a_checkout_with_packages_of_the_same_names(python, text_case):
    folder = text_case(NEGATION).parent
    for name in ("backends", "oracles", "onnxruntime"):
        (folder / name).mkdir()
        (folder / name / "__init__.py").write_text("raise ImportError('the wrong one')")
    done = python(
        "-m",
        "tensorsmith",
        "fuzz",
        "--backend=onnxruntime",
        "--tests=5",
        "--ops=Relu",
        "--seed=478882762",
        "--out=c",
        cwd=folder,
    )
    assert done.status == 0, done.err


def test_generate_writes_cases_that_check_accepts(tensorsmith, tmp_path):
    flags = ("-n", 3, "--nodes", 4, "--ops", "add,RELU", "--dtypes", "float32", "--seed", 5)
    for name in ("first", "second"):
        assert tensorsmith("generate", *flags, "--out", tmp_path / name).status == 0
    files = sorted(
        path.relative_to(tmp_path / "first") for path in (tmp_path / "first").rglob("*.*")
    )
    assert Path("000002/test_data_set_0/output_0.pb") in files
    for file in files:
        assert (tmp_path / "first" / file).read_bytes() == (tmp_path / "second" / file).read_bytes()
    ops = [node.op_type for node in onnx.load(tmp_path / "first/000000/model.onnx").graph.node]
    assert len([op for op in ops if op != "Constant"]) == 4
    done = tensorsmith("check", tmp_path / "first", "--backend", "onnxruntime:all", "--json")
    assert done.status == 0 and [line["verdict"] for line in done.lines] == ["ok"] * 3


def test_doctor_says_what_works_and_what_does_not(tensorsmith, faulty):
    done = tensorsmith("doctor", "--backend=onnxruntime", "--backend", faulty("refuses"), "--json")
    works, broken = done.lines
    assert works["works"] and works["version"] and "cpu" in works["devices"]
    assert done.status == 2 and "no operator is supported" in broken["problem"]


def test_ops_tells_accepted_dtypes_from_refused_ones(tensorsmith):
    done = tensorsmith("ops", "--backend", "onnxruntime", "--ops", "Erf", "--json")
    (line,) = done.lines
    assert "float32" in line["accepted"] and "bfloat16" in line["refused"]


def test_the_wheel_holds_every_file_and_works_beside_a_users_own_backends(python, tmp_path):
    packages = ("graphgen", "backends", "oracles", "tensorsmith")
    for name in packages:
        ignore = shutil.ignore_patterns("__pycache__", *packages)
        shutil.copytree(ROOT / name, tmp_path / name, ignore=ignore)
    files = (str(p.relative_to(tmp_path)) for p in tmp_path.rglob("*") if p.is_file())
    sources = {"tensorsmith/" + name.removeprefix("tensorsmith/") for name in files}
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, tmp_path)
    done = python("-m", "build", "--wheel", "--no-isolation", cwd=tmp_path)
    assert done.status == 0, done.err
    with zipfile.ZipFile(next((tmp_path / "dist").iterdir())) as wheel:
        assert {name for name in wheel.namelist() if ".dist-info" not in name} == sources
        wheel.extractall(tmp_path / "site")
    project = tmp_path / "project"
    for name in packages[:-1]:
        (project / name).mkdir(parents=True)
        (project / name / "__init__.py").write_text("raise ImportError('this is the user\\'s')")
    (project / "script.py").write_text(
        "import tensorsmith\n"
        "(verdict,) = tensorsmith.check(tensorsmith.generate(ops='Neg')[0], 'onnxruntime:basic')\n"
        "print(verdict.verdict, tensorsmith.__file__)"
    )
    done = python("script.py", cwd=project, PYTHONPATH=str(tmp_path / "site"))
    assert done.out.split() == ["ok", str(tmp_path / "site/tensorsmith/__init__.py")], done.err
