"""What a compiler's folder, or a user's back end, says that it does on purpose."""

from collections.abc import Mapping
from dataclasses import replace

from tensorsmith.backends.build import Build
from tensorsmith.backends.compiler import compiler_of
from tensorsmith.backends.onnx_compiler import OnnxCompiler
from tensorsmith.backends.outcome import Outcome
from tensorsmith.backends.spec import Spec
from tensorsmith.graphgen.onnx.allowance import Allowance
from tensorsmith.graphgen.onnx.case import Case
from tensorsmith.graphgen.onnx.dtypes import Array, from_code
from tensorsmith.oracles.numeric.narrowed import narrowed


def allowances_of(spec: Spec, build: Build) -> list[Allowance]:
    compilers = map(compiler_of, [spec, *map(Spec, build.built_on)])
    listed = [a for each in compilers if isinstance(each, OnnxCompiler) for a in each.allowances]
    return listed + [narrowed(*pair) for pair in build.computes_as.items()]


def with_own_dtypes(outcome: Outcome, case: Case, returns_as: Mapping[str, str]) -> Outcome:
    if not returns_as:
        return outcome
    codes = [value.type.tensor_type.elem_type for value in case.model.graph.output]

    def restored(y: Array, code: int) -> Array:
        is_declared = code and returns_as.get(from_code(code).name) == y.dtype.name
        return y.astype(from_code(code)) if is_declared else y

    runs = (
        tuple(map(restored, outputs, [*codes, *[0] * len(outputs)])) for outputs in outcome.outputs
    )
    return replace(outcome, outputs=tuple(runs))
