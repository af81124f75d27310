"""Whether the modules that TVM prints get a verdict."""

import multiprocessing
import os
import sys
from collections import Counter
from contextlib import suppress
from itertools import count
from pathlib import Path

import numpy as np

from benchmarks.figure import Figure, Figures, Setting
from tensorsmith.backends.compiler import parse_spec
from tensorsmith.backends.runner.workers import Workers
from tensorsmith.backends.tvm.script import whole_script
from tensorsmith.execute.cases import read_program
from tensorsmith.execute.checks.numeric import NUMERIC
from tensorsmith.execute.trial import Trial
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.graphgen.onnx.case import Case
from tensorsmith.graphgen.onnx.generate import generate
from tensorsmith.graphgen.options import GraphOptions
from tensorsmith.graphgen.relax.program import as_saved

STAGES = ("imported", "legalised")
IMPORT_SECONDS = 5


def printed_relax(setting: Setting) -> Figures:
    """The first 50 generated graphs of five nodes that TVM imports and legalises, printed before
    and after legalising with their constants, and checked on `tvm:default`. Each alarm and each
    refusal is listed, to be read."""
    folder, spec = setting.new_folder("printed"), parse_spec("tvm:default")
    graphs = _print_graphs(folder, setting.scaled(50), setting.seed)
    with Workers() as workers:
        for stage in STAGES:
            kinds, judged = Counter[str](), 0.0
            for case in (graph / stage for graph in graphs):
                name = str(case.relative_to(folder))
                try:
                    verdict = NUMERIC.test(Trial(read_program(case), workers), spec).verdict
                except BadInput as error:
                    kinds["refused"] += 1
                    yield Figure(name, f"refused: {error}".replace("|", ""))
                    continue
                kinds[verdict.kind] += 1
                judged += verdict.share_judged
                if verdict.kind.is_finding:
                    yield Figure(name, f"{verdict.kind}: {verdict.title}")
            counts = ", ".join(f"{number} {kind}" for kind, number in kinds.most_common())
            yield Figure(f"{len(graphs)} modules, {stage}", counts)
            yield Figure("their elements that the reference judged", f"{judged / len(graphs):.0%}")


def _print_graphs(folder: Path, wanted: int, seed: int) -> list[Path]:
    """Each in a fork, since the importer may crash or hang."""
    sys.modules.setdefault("torch", None)  # type: ignore[arg-type]
    import tvm.relax.frontend.onnx  # noqa: F401

    if sys.modules["torch"] is None:
        del sys.modules["torch"]
    graphs: list[Path] = []
    for index in count():
        case, graph = generate(seed, index, GraphOptions(nodes=5)), folder / str(index)
        child = multiprocessing.get_context("fork").Process(target=_print, args=(case, graph))
        child.start()
        child.join(IMPORT_SECONDS)
        child.kill()
        graphs += [graph] * (graph / STAGES[-1] / "module.py").exists()
        if len(graphs) == wanted:
            break
    return graphs


def _print(case: Case, folder: Path) -> None:
    from tvm import relax
    from tvm.relax.frontend.onnx import from_onnx

    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    with suppress(Exception):  # the importer's own limits and bugs, which campaigns report
        module = from_onnx(case.model)
        modules = module, relax.transform.LegalizeOps()(module)
        for stage, each in zip(STAGES, modules, strict=True):
            (folder / stage).mkdir(parents=True)
            arrays = {name: as_saved(x) for name, x in case.input_sets[0].items()}
            np.savez(folder / stage / "inputs.npz", allow_pickle=False, **arrays)
            (folder / stage / "module.py").write_text(whole_script(each))
