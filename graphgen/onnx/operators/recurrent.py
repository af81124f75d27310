"""RNN, GRU and LSTM."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from tensorsmith.graphgen.onnx.accuracy import COMPOSITE, Call, Masks
from tensorsmith.graphgen.onnx.arithmetic import PLAIN, Arithmetic
from tensorsmith.graphgen.onnx.definition import define, reads
from tensorsmith.graphgen.onnx.dtypes import Array
from tensorsmith.graphgen.onnx.operators.activations import sigmoid, softplus
from tensorsmith.graphgen.onnx.shapes.sizes import Shape
from tensorsmith.graphgen.onnx.site import Site
from tensorsmith.graphgen.onnx.values import Domain, between

# By name: the function of x, alpha and beta, and the defaults of the parameters that it takes.
_ACTIVATIONS: dict[str, tuple[Callable[..., Array], tuple[float, ...]]] = {
    "relu": (lambda x: np.maximum(x, 0), ()),
    "tanh": (np.tanh, ()),
    "sigmoid": (sigmoid, ()),
    "softsign": (lambda x: x / (1 + np.abs(x)), ()),
    "softplus": (softplus, ()),
    "leakyrelu": (lambda x, a: np.where(x < 0, a * x, x), (0.01,)),
    "elu": (lambda x, a: np.where(x < 0, a * np.expm1(x), x), (1.0,)),
    "thresholdedrelu": (lambda x, a: np.where(x <= a, 0, x), (1.0,)),
    "affine": (lambda x, a, b: a * x + b, (1.0, 0.0)),
    "scaledtanh": (lambda x, a, b: a * np.tanh(b * x), (1.0, 1.0)),
    "hardsigmoid": (lambda x, a, b: np.clip(a * x + b, 0, 1), (0.2, 0.5)),
}
_DEFAULTS = {"RNN": ["Tanh"], "GRU": ["Sigmoid", "Tanh"], "LSTM": ["Sigmoid", "Tanh", "Tanh"]}
_GATES = {"RNN": 1, "GRU": 3, "LSTM": 4}


@dataclass
class _Cell:
    """One direction of a layer. Its weights are transposed, and split by gate."""

    call: Call
    fp: Arithmetic
    w: list[Array]
    r: list[Array]
    bias: list[Array]  # the gates' input biases, then their recurrent ones
    peepholes: list[Array]
    activations: list[Callable[[Array], Array]]
    clips_state: bool

    def activate(self, which: int, x: Array, clipped: bool = True) -> Array:
        limit = self.call.node.get("clip", np.inf) if clipped else np.inf
        return self.fp.approximated(self.activations[which](np.clip(x, -limit, limit)), lambda: 1)

    def fed(self, gate: int, x: Array) -> Array:
        return self.fp.add(self.fp.matmul(x, self.w[gate]), self.bias[gate])

    def recalled(self, gate: int, h: Array) -> Array:
        return self.fp.add(self.fp.matmul(h, self.r[gate]), self.bias[len(self.w) + gate])

    def gate(self, which: int, gate: int, x: Array, h: Array, *more: Array) -> Array:
        return self.activate(which, self.fp.add(self.fed(gate, x), self.recalled(gate, h), *more))

    def step(self, x: Array, h: Array, c: Array) -> tuple[Array, Array]:
        node, fp = self.call.node, self.fp
        if node.op == "RNN":
            return self.gate(0, 0, x, h), c
        if node.op == "GRU":
            update, reset = self.gate(0, 0, x, h), self.gate(0, 1, x, h)
            if node.get("linear_before_reset"):
                new = self.activate(1, fp.add(self.fed(2, x), reset * self.recalled(2, h)))
            else:
                new = self.gate(1, 2, x, reset * h)
            return fp.add(new, -update * new, update * h), c
        admit = self.gate(0, 0, x, h, self.peepholes[0] * c)
        keep = (
            1 - admit if node.get("input_forget") else self.gate(0, 2, x, h, self.peepholes[2] * c)
        )
        c = fp.add(keep * c, admit * self.gate(1, 3, x, h))
        show = self.gate(0, 1, x, h, self.peepholes[1] * c)
        return fp.rounded(show * self.activate(2, c, self.clips_state)), c


def _activations(call: Call) -> Iterator[Callable[[Array], Array]]:
    node = call.node
    given = iter(node.get("activation_alpha", [])), iter(node.get("activation_beta", []))
    for name in node.get("activations") or _DEFAULTS[node.op] * 2:
        function, defaults = _ACTIVATIONS[name.lower()]
        parameters = [
            next(source, default) for source, default in zip(given, defaults, strict=False)
        ]
        yield lambda x, function=function, parameters=parameters: function(x, *parameters)  # type: ignore[misc]


def _layer(call: Call, fp: Arithmetic, clips_state: bool = False) -> tuple[Array, ...]:
    node, gates = call.node, _GATES[call.node.op]
    x, w, r, bias, lengths, first_h, first_c, peepholes = map(call.operand, range(8))
    if node.get("layout"):
        x, first_h, first_c = (v if v is None else v.swapaxes(0, 1) for v in (x, first_h, first_c))
    (steps, batch, _), (directions, _, hidden) = x.shape, r.shape
    lengths = np.full(batch, steps) if lengths is None else lengths
    if ((lengths < 0) | (lengths > steps)).any():
        raise ValueError(f"a sequence length is not from 0 to {steps}")
    bias = np.zeros((directions, 2 * gates * hidden)) if bias is None else bias
    peepholes = np.zeros((directions, 3 * hidden)) if peepholes is None else peepholes
    y = np.zeros((steps, directions, batch, hidden))
    h, c = (np.zeros(y.shape[1:]) if v is None else v.copy() for v in (first_h, first_c))
    activations, count = list(_activations(call)), len(_DEFAULTS[node.op])
    for d in range(directions):
        cell = _Cell(
            call,
            fp,
            list(w[d].reshape(gates, hidden, -1).swapaxes(1, 2)),
            list(r[d].reshape(gates, hidden, hidden).swapaxes(1, 2)),
            list(bias[d].reshape(-1, hidden)),
            list(peepholes[d].reshape(3, hidden)),
            activations[d * count :],
            clips_state,
        )
        for t in range(steps)[:: -1 if d or node.get("direction") == "reverse" else 1]:
            running = (t < lengths)[:, None]
            new_h, new_c = cell.step(x[t], h[d], c[d])
            y[t, d] = np.where(running, new_h, 0)
            h[d], c[d] = np.where(running, new_h, h[d]), np.where(running, new_c, c[d])
    if node.get("layout"):
        return y.transpose(2, 0, 1, 3), h.swapaxes(0, 1), c.swapaxes(0, 1)
    return y, h, c


@reads("activation_alpha", "activation_beta", "activations", "clip", "direction", "hidden_size")
@reads("input_forget", "layout", "linear_before_reset")
def recurrent(*operands: Any, call: Call, fp: Arithmetic) -> tuple[Array, ...]:
    return _layer(call, fp)


def _undefined(call: Call) -> Masks:
    lengths = call.operand(4)
    if lengths is not None and (lengths == 0).any():
        return None, True, True
    if call.node.op != "LSTM" or "clip" not in call.node.attributes:
        return None
    # The text does not settle whether the cell's state is clipped on its way out.
    return tuple(
        a != b for a, b in zip(_layer(call, PLAIN), _layer(call, PLAIN, True), strict=True)
    )


def _rule(site: Site) -> tuple[Shape | None, ...]:
    op, weights = site.schema.name, Domain(-1, 1)
    x = site.operand(rank=[3], domain=Domain(-50, 50))
    order = -1 if site.maybe("layout", 0.1) and site.attribute("layout", 1) else 1
    steps, batch = x.shape[:2][::order]
    site.require(steps <= 6)  # longer ones cost time, and their error hides faults
    direction = site.option("direction", "forward", "reverse", "bidirectional")
    directions = 1 + (direction == "bidirectional")
    hidden = site.attribute("hidden_size", site.size(1, 9))
    width, state = _GATES[op] * hidden, [*[directions, batch][::order], hidden]
    site.operand(shape=[directions, width, x.shape[2]], domain=weights)
    site.operand(shape=[directions, width, hidden], domain=weights)
    site.optional_operand("B", shape=[directions, 2 * width], domain=weights)
    if site.chance(0.25):
        site.operand("sequence_lens", shape=[batch], domain=between(1, site.at_most(steps)))
    site.optional_operand("initial_h", shape=state, domain=weights)
    site.optional_operand("initial_c", shape=state, domain=weights)
    site.optional_operand("P", shape=[directions, 3 * hidden], domain=weights)
    site.flag("linear_before_reset")
    if site.maybe("input_forget", 0.2):
        site.attribute("input_forget", 1)
    if site.chance(0.15):
        site.attribute("clip", site.choice((0.5, 1.5, 3.0)))
    if site.chance(0.3):
        count = directions * len(_DEFAULTS[op])
        names = ["Tanh", "Sigmoid", "Relu", "Softsign", "Softplus"]
        if site.chance(0.45):  # all with the same parameters, so that the lists have one reading
            names = site.choice((["HardSigmoid", "ScaledTanh", "Affine"], ["LeakyRelu", "Elu"]))
            site.attribute("activation_alpha", [site.choice((0.25, 0.5)) for _ in range(count)])
        if "Affine" in names:
            site.attribute("activation_beta", [site.choice((0.5, 0.75)) for _ in range(count)])
        site.attribute("activations", [site.choice(names) for _ in range(count)])
    y = [steps, directions, batch, hidden] if order == 1 else [batch, steps, directions, hidden]
    results = [y, state, state][: site.rng.randint(1, len(site.schema.output_types))]
    return (None, *results[1:]) if len(results) > 1 and site.chance(0.2) else tuple(results)


for _name in _GATES:
    define(_name, _rule, recurrent, COMPOSITE.but(undefined=_undefined), weight=2)
