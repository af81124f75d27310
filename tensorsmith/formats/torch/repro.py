"""A torch program's `repro.py`: the program, and the one comparison that its bug needs."""

import ast
import math
import re
from typing import Any

from tensorsmith.backends.compiler import compiler_of
from tensorsmith.backends.excerpts import excerpt
from tensorsmith.backends.outcome import Outcome, Status
from tensorsmith.backends.spec import Spec
from tensorsmith.backends.torch.settings import WITHOUT_INDUCTOR
from tensorsmith.execute.checks.numeric import NUMERIC
from tensorsmith.execute.test import Result
from tensorsmith.execute.trial import Trial
from tensorsmith.finding import Finding
from tensorsmith.formats.torch import assertion
from tensorsmith.formats.torch.assertion import Assertion, source_of
from tensorsmith.formats.torch.judge import TorchJudge
from tensorsmith.formats.torch.program import TorchProgram
from tensorsmith.formats.torch.python.edits import entry
from tensorsmith.graphgen import faults
from tensorsmith.graphgen.disk import Files
from tensorsmith.graphgen.torch.program.archive import PROGRAM_FILE
from tensorsmith.graphgen.torch.program.placing import placed
from tensorsmith.oracles.torch.observation import ARGUMENTS, EARLIER, OUTPUT, Observation, call_of
from tensorsmith.oracles.verdict import Aspect, Evidence, Kind
from tensorsmith.triage.repro.folder import Repro, inside, limits_to_watch, marker_of
from tensorsmith.triage.repro.rendering import render

OWN_NAMES = (
    *("run", "function", "compiled", "expected", "actual", "apart", "in_eager", "cold", "calls"),
    *("outputs", "weights", "sources", "gradient", "latency", "ratio"),
    *("loading", "setting_up", "made_on", "DEVICE"),
)
PLACED_FILE = "on_the_device.py"  # beside an earlier program, which stays as it was tested
LEAST_PARALLEL = 64  # elements
RANKING = re.compile("max|min|sort|topk|median|kthvalue|mode")  # operators that may give indices
SEEDS = {
    "torch": ("import torch", "torch.manual_seed(0)"),
    "numpy": ("import numpy", "numpy.random.seed(0)"),
    "random": ("import random", "random.seed(0)"),
}


class TorchRepro(Repro):
    source_file = PROGRAM_FILE

    def files(self, finding: Finding, result: Result, trial: Trial) -> Files:
        program, spec = trial.program, result.spec
        assert isinstance(program, TorchProgram)
        compiler, eager = compiler_of(spec), _eager(trial, spec)
        facts = _asked("repeatability", trial, spec).report
        loading, making, calling = (
            [SEEDS[name] for name in facts.get(f"seeded_for_{step}", ["torch"])]
            for step in ("loading", "inputs", "calls")
        )
        words = set(re.findall(r"\w+", program.source))
        names = {name: _unused(name, words) for name in OWN_NAMES}

        def compile_values(spec: Spec) -> dict[str, Any]:
            return compiler.repro_values(spec, program, finding.fixed_by, repr)

        own = compile_values(spec)
        device = names.get(own["device"], own["device"])
        imports, body = _parts(placed(program.source, device) if device else program.source)
        is_plain = not (facts.get("draws_to_set_up", True) or "nn" in words or program.libraries)
        is_plain &= not (program.attachments or result.check.earlier_programs())
        comparison = _comparison(result, trial, eager, names)
        read = " ".join([comparison["returned"], *comparison["sources"]])
        modules = [f"import {name}" for name in ("gc", "itertools", "random") if f"{name}." in read]
        values = {
            "finding": finding,
            "spec": spec,
            "names": names,
            "future": "\n".join(line for line in imports if "__future__" in line),
            "imports": [line for line in imports if "__future__" not in line],
            "body": body,
            "needed_imports": [
                *modules,
                "import torch",
                *(x for x, _ in loading + making + calling),
            ],
            "seeds_on_loading": [line for _, line in loading],
            "seeds_for_inputs": [line for _, line in making],
            "seeds_for_calls": [line for _, line in calling],
            "compiles_itself": facts.get("compiles_itself", False),
            "has_state": facts.get("has_state", True),
            "has_earlier_calls": "earlier_calls" in words,
            "yields_calls": _yields_calls(program.source),
            "has_attachments": bool(program.attachments),
            "star": eager.stars[(comparison["last_call"] or 0) - 1],
            "earlier_stars": eager.stars[: (comparison["last_call"] or 0) - 1],
            "is_warm": result.outcome.is_warm,
            "watch": limits_to_watch(result, trial.workers),
            "timing": None,
            "sequence": None,
            "marker": marker_of(result, "AssertionError("),
            "needs_one_thread": _is_large(eager) and "OMP_NUM_THREADS" not in spec.environment,
            **comparison,
            **own,
            "device": device,
            **_setting_up(program, device, names, is_plain),
            "needs_caches": "caches" in result.outcome.rewrites,
            **result.check.repro_values(result, lambda other: compile_values(other)["call"]),
        }
        script = render("torch.py", compiler.templates, **values)
        files = {**program.files(), "repro.py": re.sub(r"\n{4,}", "\n\n\n", script).encode()}
        for number, earlier in enumerate(result.check.earlier_programs()):
            files |= inside(f"earlier/{number:02}", earlier.files())
            if device:
                source = placed(earlier.files()[PROGRAM_FILE].decode(), device)
                files[f"earlier/{number:02}/{PLACED_FILE}"] = source.encode()
        return files

    def attachments(self, program: TorchProgram, script: str, files: Files) -> list[str]:
        return sorted({*super().attachments(program, script, files), *program.attachments})

    def draft_values(self, result: Result, trial: Trial) -> dict[str, Any]:
        """With the ablation that PyTorch's form asks for, and its conditions on fuzzers."""
        remarks, unmet = _against_float64(result, trial)
        if result.check == NUMERIC and result.spec.level not in WITHOUT_INDUCTOR:
            plain = compiler_of(result.spec).options.stock(result.spec).at("aot_eager")
            if NUMERIC.test(trial, plain).verdict.kind is Kind.OK:
                remarks.append('With `backend="aot_eager"` it is right.')
        values = {"authority": "eager mode", "noun": "program", "unmet": unmet}
        return values | {"remarks": "\n\n".join(remarks)}


def _setting_up(
    program: TorchProgram, device: str, names: dict[str, str], is_plain: bool
) -> dict[str, Any]:
    """As the worker did on a GPU. A plain program needs only the device in its source."""
    if is_plain or not device:
        return {"set_up": "", "earlier_file": PROGRAM_FILE}
    files = program.attachments.items()
    modules = [data.decode(errors="replace") for name, data in files if name.endswith(".py")]
    set_up = excerpt("../graphgen/torch/program/device.py", "setting_up", "made_on").functions
    return {
        "set_up": re.sub(r"\b(setting_up|made_on)\b", lambda name: names[name[0]], set_up),
        "has_modules": bool(modules),
        "modules_make_tensors": any(placed(source, device) != source for source in modules),
        "earlier_file": PLACED_FILE,
    }


def _against_float64(result: Result, trial: Trial) -> tuple[list[str], list[str]]:
    """Paragraphs on a wrong number, and the form's conditions that it does not meet."""
    evidence = result.verdict.evidence
    if not (evidence and evidence.aspect is Aspect.VALUE):
        return [], []
    name, spec, eager = evidence.output, result.spec.at("eager"), _eager(trial, result.spec)
    is_random = _asked("repeatability", trial, spec).report.get("seeded_for_calls")
    unmet = ["it compares random numbers"] * bool(is_random)
    actual, expected = evidence.actual, evidence.expected
    if not isinstance(expected, float) or actual is None or name not in eager.values:
        ranks = any(RANKING.search(node.op) for node in result.program.operations)
        is_index = ranks and eager.types.get(name, "").startswith("int64")
        return [], unmet + ["it compares indices"] * is_index
    rtol, atol = assertion.DEFAULT_TOLERANCES.get(eager.values[name].dtype, (0, 0))
    if abs(actual - expected) <= atol + rtol * abs(expected):
        unmet.append("the error is within the default tolerances")
        remarks = ["The error is within the default tolerances of `assert_close`."]
    else:
        remarks = ["The error is beyond the default tolerances of `assert_close`."]
    wide = _asked("float64", trial, spec, with_gradients=source_of(name) is not None)
    seen = Observation.decoded(wide.outputs[0]) if wide.outputs else Observation()
    if name not in seen.values or seen.shapes.get(name) != eager.shapes.get(name):
        remarks[0] += " There is no float64 baseline, since the program does not run in float64."
        return remarks, [*unmet, "it has no float64 baseline"]
    baseline = seen.values[name].array()[evidence.element]
    remarks[0] += " That element, beside a float64 baseline:"
    remarks.append(
        "| torch.compile | eager | eager in float64 |\n| --- | --- | --- |\n"
        f"| {actual:.9g} | {expected:.9g} | {baseline:.9g} |"
    )
    is_closer = abs(actual - baseline) <= abs(expected - baseline)
    return remarks, unmet + ["it is as close to float64 as eager is"] * bool(is_closer)


def _asked(question: str, trial: Trial, spec: Spec, **details: object) -> Outcome:
    with faults.survived("writing a repro", faults.Fault):
        return trial.workers.query(question, trial.program, spec.at("eager"), **details)
    return Outcome(Status.REFUSED)


def _eager(trial: Trial, spec: Spec) -> Observation:
    outcome = trial.outcome(spec.at("eager"))
    return Observation.decoded(outcome.outputs[0]) if outcome.outputs else Observation()


def _yields_calls(source: str) -> bool:
    earlier = entry(ast.parse(source), "earlier_calls")
    return any(isinstance(node, ast.Yield) for node in (ast.walk(earlier) if earlier else ()))


def _is_large(eager: Observation) -> bool:
    """Whether inductor may split a loop among threads."""
    return not eager.shapes or any(math.prod(s) >= LEAST_PARALLEL for s in eager.shapes.values())


def _comparison(
    result: Result, trial: Trial, eager: Observation, names: dict[str, str]
) -> dict[str, Any]:
    """What `run` returns, and the gradients that it takes on the way."""
    evidence = result.verdict.evidence
    if evidence is None or result.check.is_timed:
        in_backward = result.outcome.stage == "backward" and result.outcome.status is not Status.RAN
        sources = list(filter(None, map(source_of, eager.types))) if in_backward else []
        return {"returned": "", "assertion": None, "last_call": None, **_backward(sources, eager)}
    source, (last_call, name) = source_of(evidence.output), call_of(evidence.output)
    asserted = _assertion(evidence, result, trial)
    return {
        "returned": asserted.expression.format(names["gradient"] if source else name),
        "last_call": last_call,
        "assertion": asserted,
        **_backward([source] if source else [], eager),
    }


def _assertion(evidence: Evidence, result: Result, trial: Trial) -> Assertion:
    judge = trial.judge
    assert isinstance(judge, TorchJudge)
    actual, eager = judge.observations(result.outcome)
    if evidence.aspect is not Aspect.VALUE:
        return assertion.of_a_property(evidence, result.verdict.title, actual, eager)
    is_materialised = source_of(evidence.output) and evidence.output in eager.values
    if not (is_materialised or evidence.output in eager.values.keys() & actual.values.keys()):
        return Assertion("{0} is not None and bool({0}.any())")  # only one has that derivative
    expected = eager.values[evidence.output].array()
    bounds = judge.bounds(evidence.output, expected, judge.envelope(result.spec, eager))
    return assertion.of_a_value(evidence, bounds, eager)


def _backward(sources: list[str], eager: Observation) -> dict[str, Any]:
    """The call may overwrite a tensor that is no leaf, so its place in the graph is taken first."""
    edge = "torch.autograd.graph.get_gradient_edge({})"
    return {
        "sources": [
            edge.format(eager.non_leaves[s]) if s in eager.non_leaves else s for s in sources
        ],
        "has_edges": any(source in eager.non_leaves for source in sources),
        "differentiable": eager.requires_grad,
        "output": OUTPUT,
        "args": ARGUMENTS,
        "earlier": EARLIER,
    }


def _unused(name: str, words: set[str]) -> str:
    while name in words:
        name += "_"
    return name


def _parts(source: str) -> tuple[list[str], str]:
    """The imports that it starts with, and the rest less its docstring and any main block."""
    lines, imports, is_head = source.split("\n"), [], True
    left_out: set[int] = set()
    statements = ast.parse(source).body
    for statement, following in zip(statements, [*statements[1:], None], strict=True):
        span = range(statement.lineno - 1, statement.end_lineno or 0)
        is_import = isinstance(statement, ast.Import | ast.ImportFrom)
        is_text = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
        shares_a_line = following is not None and following.lineno == statement.end_lineno
        is_head = is_head and (is_import or is_text) and not shares_a_line
        if is_head and is_import:
            imports.append("\n".join(lines[span.start : span.stop]))
        if is_head or _is_main_block(statement):
            left_out.update(span)
    return imports, "\n".join(text for n, text in enumerate(lines) if n not in left_out).strip()


def _is_main_block(statement: ast.stmt) -> bool:
    is_plain_if = isinstance(statement, ast.If) and not statement.orelse
    return is_plain_if and ast.unparse(statement).startswith("if __name__ == '__main__':")
