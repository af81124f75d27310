"""Running a node that the reference lacks, such as a vendor's, on a back end."""

from collections.abc import Sequence
from typing import Any

import onnx
from onnx import helper, numpy_helper

from tensorsmith.backends.outcome import Status
from tensorsmith.backends.runner.workers import Workers
from tensorsmith.backends.spec import Spec
from tensorsmith.graphgen.errors import Unevaluable
from tensorsmith.graphgen.onnx.case import Case
from tensorsmith.graphgen.onnx.dtypes import to_code
from tensorsmith.graphgen.onnx.graph import Node
from tensorsmith.graphgen.onnx.walker import Scope


class NodeRunner:
    """Runs a node of `model` alone, on the first of `specs` that can."""

    def __init__(self, model: onnx.ModelProto, workers: Workers, specs: Sequence[Spec]) -> None:
        self.model, self.workers, self.specs = model, workers, specs
        self.used: dict[str, Spec] = {}  # by operator
        self.asked: dict[Node, Spec | None] = {}  # None: no back end ran it
        graph = model.graph
        self._constants = {tensor.name for tensor in graph.initializer}
        self._constants.update(n.output[0] for n in graph.node if n.op_type == "Constant")

    def __call__(self, node: Node, scope: Scope) -> Sequence[Any]:
        self.asked[node] = None
        case = self._alone(node, scope)
        for spec in [self.used[node.op]] if node.op in self.used else self.specs:
            outcome = self.workers.run(case, spec)
            if outcome.status is Status.RAN and len(outcome.outputs[0]) == len(case.output_names):
                self.used[node.op], results = spec, iter(outcome.outputs[0])
                self.asked[node] = spec
                return [next(results) if name else None for name in node.outputs]
        raise Unevaluable(f"no back end runs {node.op} alone")

    def _alone(self, node: Node, scope: Scope) -> Case:
        graph, inputs = onnx.GraphProto(name="main"), {}
        node.write(graph.node.add())
        for name, value in {name: scope[name] for name in node.reads()}.items():
            if not hasattr(value, "dtype"):
                raise Unevaluable(f"{node.op} reads {name!r}, which is no tensor")
            if name in self._constants:
                graph.initializer.append(numpy_helper.from_array(value, name))
            else:
                inputs[name] = value
                kind = to_code(value.dtype)
                graph.input.append(helper.make_tensor_value_info(name, kind, value.shape))
        graph.output.extend(onnx.ValueInfoProto(name=name) for name in node.outputs if name)
        opsets, version = self.model.opset_import, max(self.model.ir_version, 4)
        return Case(helper.make_model(graph, opset_imports=opsets, ir_version=version), (inputs,))
