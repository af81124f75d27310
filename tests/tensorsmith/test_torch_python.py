"""Programs about Python, the level `dynamo`, and calls with a change between them."""

import ast
import re
from collections import Counter
from random import Random

import pytest

from tensorsmith.backends.compiler import compiler_of, parse_spec
from tensorsmith.coverage.words import ClueCollector
from tensorsmith.execute.checks.numeric import NUMERIC
from tensorsmith.execute.trial import Trial
from tensorsmith.feedback.levels import CheapLevel, LevelShares
from tensorsmith.feedback.messages import USUAL, Advice, Entry, Yield
from tensorsmith.formats.torch.generator import TorchGenerator
from tensorsmith.formats.torch.judge import FailsInEager
from tensorsmith.formats.torch.program import TorchProgram
from tensorsmith.graphgen import faults
from tensorsmith.graphgen.options import GraphOptions
from tensorsmith.graphgen.support import Support
from tensorsmith.graphgen.torch.python import HEADING, spellings
from tensorsmith.graphgen.torch.python.spellings import OTHER, PLAIN
from tensorsmith.triage.reduce.reducer import reducer_for
from tensorsmith.triage.tester import Budget, Tester

pytest.importorskip("torch")

DYNAMO = parse_spec("torch:dynamo,screen=true")
# Dynamo is told not to guard on `scale`, which plants a missing guard.
STALE = f"""{HEADING}import torch

scale = 2


@torch.compiler.assume_constant_result
def read():
    return scale


def forward(x):
    return x * {{}}


def inputs():
    return (torch.ones(3),)


def earlier_calls():
    global scale
    yield inputs()
    scale = 3
    yield inputs()
    scale = 2
"""
CLUTTERED = f"""{HEADING}import collections
import torch

log = {{"a": [1, 2]}}


class Box:
    def __init__(self, a):
        self.a = a

    def __len__(self):
        return 2

    def unused(self):
        return log


def forward(x, count, box):
    queue = collections.deque([x + 1, x, x * count], maxlen=len(box) + 1)
    try:
        for step in range(count):
            queue.rotate(box.a[0] - 1)
    except KeyError:
        log["a"].append(3)
    finally:
        log["b"] = {{each: 1 for each in box.a}}
    return -x, queue, sorted(log)


def inputs():
    return torch.ones(3), 2, Box([3, 4])


def earlier_calls():
    x, count, box = inputs()
    yield x, count, box
"""


def generated(workers, seed):
    spec = DYNAMO.at("eager")
    outcome = workers.query("python", TorchProgram(""), spec, seed=str(seed), favoured={})
    return TorchProgram(outcome.report["source"])


def test_programs_run_in_eager_and_have_all_of_the_language(workers):
    programs = [generated(workers, seed) for seed in range(40)]
    assert generated(workers, 7).source == programs[7].source
    seen = {type(node) for each in programs for node in ast.walk(ast.parse(each.source))}
    assert seen >= {ast.Try, ast.With, ast.Yield, ast.ClassDef, ast.Global, ast.ListComp}
    counts = Counter(node.op for each in programs for node in each.operations)
    assert len(counts) > 120 and counts["second call"] > 3 and counts["graph_break"]
    assert counts["no_grad"] + counts["inference_mode"] + counts["suppress"] and counts["__index__"]
    for program in programs[:5]:
        assert NUMERIC.test(Trial(program, workers), DYNAMO.at("eager")).verdict.kind == "ok"


def test_a_change_in_dynamo_gets_programs_about_what_it_names(workers):
    found = ClueCollector()
    found.title("DequeVariable", 1)
    found.title("rotate", 1)
    clues = found.clues()._replace(file="torch/_dynamo/variables/lists.py")
    generator = TorchGenerator(
        Advice({}), 1, GraphOptions(), False, Support(), parse_spec("torch"), workers
    )
    weights = generator.approaches(clues)
    best = max(weights, key=weights.get)
    aimed = [generator.aimed(best, clues, Random(n), n) for n in range(6)]
    assert sum(".rotate(" in each.program.source for each in aimed) >= 4
    assert {each.draw.level for each in aimed} == {"dynamo"}
    elsewhere = generator.approaches(clues._replace(file="torch/_inductor/ir.py"))
    assert best not in elsewhere
    parent = Entry.of(TorchProgram(CLUTTERED), ())
    sources = (generator.nudged(parent, clues, Random(n), n).program.source for n in range(6))
    alike = {source for source in sources if "class Box" in source}
    assert alike and len({re.sub(r"-?\d", "", source) for source in alike}) == 1
    assert all(ast.dump(ast.parse(each)) != ast.dump(ast.parse(CLUTTERED)) for each in alike)


def test_each_call_is_judged_after_what_changed_before_it(workers):
    guarded, stale = (
        NUMERIC.test(Trial(TorchProgram(STALE.format(factor)), workers), DYNAMO).verdict
        for factor in ("scale", "read()")
    )
    assert guarded.kind == "ok"
    assert (stale.kind, stale.evidence.output) == ("wrong", "after call 2, output")


def test_the_level_dynamo_stops_short_of_aot_autograd(workers):
    only_for_aot = """
import torch
torch._functorch.aot_autograd.create_aot_state = None
torch._functorch.aot_autograd.create_aot_dispatcher_function = None
def forward(x): return -x
def inputs(): return (torch.ones(3),)
"""
    trial = Trial(TorchProgram(only_for_aot), workers)
    assert NUMERIC.test(trial, DYNAMO).verdict.kind == "ok"
    assert NUMERIC.test(trial, DYNAMO.at("aot_eager")).verdict.kind == "error"


def test_a_bug_has_one_id_at_dynamo_and_above():
    family = compiler_of(DYNAMO).pass_family
    assert family("dynamo: add") == family("dynamo or AOT: add") == "dynamo or AOT: add"


def test_classes_handlers_calls_and_containers_shrink(workers):
    def is_interesting(program):
        return {"deque", "rotate"} <= {node.op for node in program.operations}

    tester = Tester(workers, (), Budget())
    reducer = reducer_for(TorchProgram(CLUTTERED), is_interesting, tester, DYNAMO)
    piece = reducer.without(
        [at for at, node in enumerate(reducer.best.operations) if node.op != "sorted"]
    )
    assert "sorted" in piece.source and "deque(" not in piece.source
    reducer.shrink_nodes()
    reducer.polish()
    assert reducer.is_minimal and reducer.best.in_words() == "rotate, deque"
    assert count_lines(reducer.best) <= 9


def test_each_spelling_is_written_and_taken_back():
    def rewritten(source, table):
        source = source.replace("REST", "c, d=1").replace("NAME", "size")
        found = spellings.rewrites(ast.parse(source.lower()), table)
        return ast.unparse(ast.parse(source.lower())), {ast.unparse(new) for _, new in found}

    for pair in spellings.TABLE:
        (plain, others), (other, plains) = map(rewritten, pair, (OTHER, PLAIN))
        assert other in others and plain in plains


def test_spellings_aliases_and_unread_parameters_go(workers):
    source = f"""{HEADING}import operator
import torch


class Box:
    def __init__(self, a, b):
        self.b = b


def forward(x, items):
    same = items
    operator.methodcaller("insert", 0, Box(1, 2))(same)
    return (-x,)


def inputs():
    return torch.ones(3), [1]
"""

    def is_interesting(program):
        return "insert" in program.source and "Box(" in program.source

    reducer = reducer_for(
        TorchProgram(source), is_interesting, Tester(workers, (), Budget()), DYNAMO
    )
    reducer.shrink_nodes()
    assert ".insert(0, Box())" in reducer.best.source
    assert not any(word in reducer.best.source for word in ("same", "operator", "__init__"))


@pytest.mark.parametrize("effect", ["queue.appendleft(2)", "queue.rotate(1)"])
def test_a_bug_is_not_named_after_what_only_shows_it(workers, effect):
    source = f"""{HEADING}import collections
import torch

queue = collections.deque([0, 1])


@torch.compiler.assume_constant_result
def skipped():
    {effect}


def forward(x):
    skipped()
    return (-x,)


def inputs():
    return (torch.ones(3),)
"""

    def is_interesting(program):
        return NUMERIC.test(Trial(program, workers), DYNAMO).verdict.kind == "wrong"

    tester = Tester(workers, (), Budget())
    reducer = reducer_for(TorchProgram(source), is_interesting, tester, DYNAMO)
    reducer.shrink_nodes()
    assert reducer.best.in_words() == "compiler, assume_constant_result"


def test_a_tensor_subclass_stays_readable_as_it_is_reduced(workers):
    passing_on = "return super().__torch_function__(called, kinds, arguments, keywords)"
    source = f"""{HEADING}import torch


class Tagged(torch.Tensor):
    @classmethod
    def __torch_function__(cls, called, kinds, arguments=(), keywords=None):
        if called is torch.add:
            {passing_on} + 3
        {passing_on}


def forward(x):
    return (-x,)


def inputs():
    return (torch.ones(3).as_subclass(Tagged),)
"""

    def is_interesting(program):
        return "as_subclass(Tagged" in program.source and "def __torch" in program.source

    tester = Tester(workers, (), Budget())
    reducer = reducer_for(TorchProgram(source), is_interesting, tester, DYNAMO)
    with faults.collected() as noted:
        reducer.shrink_nodes()
    assert passing_on in reducer.best.source and "torch.add" not in reducer.best.source
    assert not noted


def test_a_container_is_read_without_the_programs_own_methods(workers):
    source = f"""{HEADING}import torch


class Table(dict):
    def items(self):
        raise TypeError


def forward(x):
    return -x, Table(a=x * {{}})
"""
    stale = source.format("read()") + STALE.partition("import torch")[2].replace(
        "def forward(x):\n    return x * {}", ""
    )
    verdict = NUMERIC.test(Trial(TorchProgram(stale), workers), DYNAMO).verdict
    assert (verdict.kind, verdict.evidence.output) == ("wrong", "after call 2, output[1]['a']")


@pytest.mark.parametrize("factor, verdict", [("scale", "ok"), ("read()", "wrong")])
def test_a_named_tuple_that_forward_defines_is_compared_by_its_items(workers, factor, verdict):
    source = STALE.replace("x * {}", f"-x, collections.namedtuple('Row', 'a')({factor})")
    program = TorchProgram(source.replace("import torch", "import collections\nimport torch"))
    assert NUMERIC.test(Trial(program, workers), DYNAMO).verdict.kind == verdict


@pytest.mark.parametrize("factor, verdict", [("scale", "ok"), ("read()", "wrong")])
def test_what_a_hook_holds_is_found_whatever_its_key(workers, factor, verdict):
    body = f"""kept = torch.ones(3)
    kept.grad = x * {factor}
    net = torch.nn.ReLU()
    net.register_forward_hook(lambda *_: kept)
    return -x, net"""
    program = TorchProgram(STALE.replace("return x * {}", body))
    assert NUMERIC.test(Trial(program, workers), DYNAMO).verdict.kind == verdict


def test_no_generated_handler_catches_the_error_of_a_kernel():
    from tensorsmith.graphgen.torch.errors import RejectStatement
    from tensorsmith.graphgen.torch.python.running import Raised, run

    with pytest.raises(RejectStatement) as rejection:
        run(["import torch\nt = torch.arange(3)\ntorch._foreach_lerp_([t], [t], 0.5)"])
    assert not isinstance(rejection.value, Raised)
    with pytest.raises(Raised):
        run(["[][0]"])


def test_a_reduced_program_still_gives_the_same_in_each_run(workers):
    source = STALE.format("random.Random(3).random()").replace("import", "import random\nimport")
    program = TorchProgram(source.partition("def earlier_calls")[0])
    tester = Tester(workers, (), Budget())
    reducer = reducer_for(program, lambda each: ").random()" in each.source, tester, DYNAMO)
    reducer.shrink_nodes()
    assert "Random(3)" in reducer.best.source and "scale" not in reducer.best.source


def test_a_program_that_fails_in_eager_is_no_finding_at_dynamo(workers):
    with pytest.raises(FailsInEager, match="ZeroDivisionError"):
        NUMERIC.test(Trial(TorchProgram(STALE.format("(1 // 0)")), workers), DYNAMO)


def count_lines(program):
    return len([line for line in program.source.splitlines() if line])


def test_a_level_gets_time_by_its_cost_and_its_findings():
    levels = LevelShares({"quick": CheapLevel(0.5, 0.1)})
    levels.absorb({"quick": Yield(1000, 100.0), USUAL: Yield(100, 100.0)})
    assert levels.shares()["quick"] == pytest.approx(10 * levels.shares()[USUAL])
    levels.note_finding("slow")
    assert 1 < levels.shares()["quick"] / levels.shares()[USUAL] < 3


def test_a_tensor_can_still_grow_once_the_reducer_has_its_values():
    import torch

    from tensorsmith.backends.torch.capture.values import Snapshots

    snapshots, tensor = Snapshots(), torch.ones(2)
    snapshots.take(tensor)
    tensor.resize_(100).zero_()
    assert snapshots.arrays[0].array().tolist() == [1, 1]
