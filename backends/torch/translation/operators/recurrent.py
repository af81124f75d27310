"""RNN, GRU and LSTM, as loops: torch's own have neither peepholes nor other activations."""

from __future__ import annotations

from collections.abc import Callable

from tensorsmith.backends.torch.translation.kernel_names import F, Tensor, torch
from tensorsmith.backends.torch.translation.node import OnnxNode
from tensorsmith.backends.torch.translation.rules import helper, rule
from tensorsmith.backends.torch.translation.values import Untranslatable, literal

Activation = Callable[["Tensor"], "Tensor"]
State = list["Tensor"]

USUAL_ACTIVATIONS = {
    "RNN": ["Tanh"],
    "GRU": ["Sigmoid", "Tanh"],
    "LSTM": ["Sigmoid", "Tanh", "Tanh"],
}
# Each one's formula, and the usual values of the parameters that it takes, if it has any.
ACTIVATIONS: dict[str, tuple[str, dict[str, float | None]]] = {
    "relu": ("torch.relu({x})", {}),
    "tanh": ("torch.tanh({x})", {}),
    "sigmoid": ("torch.sigmoid({x})", {}),
    "softsign": ("F.softsign({x})", {}),
    "softplus": ("F.softplus({x}, threshold=40)", {}),
    "affine": ("{alpha} * {x} + {beta}", {"alpha": None, "beta": None}),
    "leakyrelu": ("F.leaky_relu({x}, {alpha})", {"alpha": 0.01}),
    "thresholdedrelu": ("torch.where({x} >= {alpha}, {x}, 0)", {"alpha": 1.0}),
    "scaledtanh": ("{alpha} * torch.tanh({beta} * {x})", {"alpha": None, "beta": None}),
    "hardsigmoid": ("torch.clamp({alpha} * {x} + {beta}, 0, 1)", {"alpha": 0.2, "beta": 0.5}),
    "elu": ("F.elu({x}, {alpha})", {"alpha": 1.0}),
}


@rule("RNN", "GRU", "LSTM", widened=True)
def recurrent(node: OnnxNode) -> str:
    attributes = node.attributes
    cell = f"{node.op_type.lower()}_cell"
    cell += "_reset_last" if attributes.get("linear_before_reset") else ""
    if attributes.get("input_forget"):
        cell = f"lambda *given: {cell}(*given, coupled=True)"
    x, w, r, bias, lengths, h, c, peepholes = (node.optional(index) for index in range(8))
    state = f"[{h}, {c}]" if node.op_type == "LSTM" else f"[{h}]"
    return (
        f"unrolled({cell}, {x}, {w}, {r}, {bias}, {lengths}, {state}, {peepholes}, "
        f"{_activations(node)}, {literal(attributes.get('clip'))}, "
        f"{literal(attributes['direction'])}, batch_first={bool(attributes.get('layout'))})"
    )


def _activations(node: OnnxNode) -> str:
    """A list of functions for each direction."""
    usual = USUAL_ACTIVATIONS[node.op_type]
    given = {
        name: iter(node.attributes.get(f"activation_{name}", ())) for name in ("alpha", "beta")
    }
    functions = []
    for name in node.attributes.get("activations", usual * 2):
        if name.lower() not in ACTIVATIONS:
            raise Untranslatable(f"the activation {name} is not supported")
        formula, defaults = ACTIVATIONS[name.lower()]
        values = {key: next(given[key], default) for key, default in defaults.items()}
        if None in values.values():
            raise Untranslatable(f"the activation {name} has no usual parameters")
        fields = {key: literal(value) for key, value in values.items()}
        functions.append(f"lambda t: {formula.format(x='t', **fields)}")
    directions = 2 if node.attributes["direction"] == "bidirectional" else 1
    groups = [functions[d * len(usual) : (d + 1) * len(usual)] for d in range(directions)]
    return f"[{', '.join('[' + ', '.join(group) + ']' for group in groups)}]"


@helper
def unrolled(
    cell: Callable[..., State],
    x: Tensor,
    w: Tensor,
    r: Tensor,
    bias: Tensor | None,
    lengths: Tensor | None,
    initial: list[Tensor | None],
    peepholes: Tensor | None,
    activations: list[list[Activation]],
    clip: float | None,
    direction: str,
    batch_first: bool,
) -> tuple[Tensor, ...]:
    x, axis = (x.transpose(0, 1), 1) if batch_first else (x, 0)
    sequences, finals = [], []
    for d, functions in enumerate(activations):
        zeros = x.new_zeros(x.shape[1], r.shape[2])
        state = [zeros if given is None else given.select(axis, d) for given in initial]
        input_bias, hidden_bias = (None, None) if bias is None else bias[d].chunk(2)
        inputs, outputs = F.linear(x, w[d], input_bias), [zeros] * x.shape[0]
        steps = list(range(x.shape[0]))
        for t in steps[::-1] if d == 1 or direction == "reverse" else steps:
            peeps = None if peepholes is None else peepholes[d]
            new = cell(inputs[t], state, r[d], hidden_bias, peeps, functions, clip)
            outputs[t] = new[0]
            if lengths is not None:
                live = (t < lengths)[:, None]
                outputs[t] = torch.where(live, new[0], 0)
                new = [torch.where(live, a, b) for a, b in zip(new, state, strict=True)]
            state = new
        sequences.append(torch.stack(outputs))
        finals.append(state)
    y = torch.stack(sequences, 1)
    last = [torch.stack([state[i] for state in finals], axis) for i in range(len(initial))]
    return y.permute(2, 0, 1, 3) if batch_first else y, *last


@helper
def clipped(x: Tensor, clip: float | None) -> Tensor:
    return x if clip is None else x.clamp(-clip, clip)


@helper
def rnn_cell(
    x: Tensor, state: State, r: Tensor, bias: Tensor, _: None, f: list[Activation], clip: float
) -> State:
    return [f[0](clipped(x + F.linear(state[0], r, bias), clip))]


@helper
def gru_cell(
    x: Tensor, state: State, r: Tensor, bias: Tensor, _: None, f: list[Activation], clip: float
) -> State:
    h, gates = state[0], 2 * r.shape[1]
    x = x if bias is None else x + bias
    update, reset = f[0](clipped(x[:, :gates] + F.linear(h, r[:gates]), clip)).chunk(2, 1)
    candidate = f[1](clipped(x[:, gates:] + F.linear(reset * h, r[gates:]), clip))
    return [(1 - update) * candidate + update * h]


@helper
def gru_cell_reset_last(
    x: Tensor, state: State, r: Tensor, bias: Tensor, _: None, f: list[Activation], clip: float
) -> State:
    hidden, gates = F.linear(state[0], r, bias), 2 * r.shape[1]
    update, reset = f[0](clipped(x[:, :gates] + hidden[:, :gates], clip)).chunk(2, 1)
    candidate = f[1](clipped(x[:, gates:] + reset * hidden[:, gates:], clip))
    return [(1 - update) * candidate + update * state[0]]


@helper
def lstm_cell(
    x: Tensor,
    state: State,
    r: Tensor,
    bias: Tensor,
    p: Tensor,
    f: list[Activation],
    clip: float,
    coupled: bool = False,
) -> State:
    h, c = state
    admit, emit, forget, candidate = (x + F.linear(h, r, bias)).chunk(4, 1)
    if p is not None:
        admit, forget = admit + p.chunk(3)[0] * c, forget + p.chunk(3)[2] * c
    admit = f[0](clipped(admit, clip))
    forget = 1 - admit if coupled else f[0](clipped(forget, clip))
    c = forget * c + admit * f[1](clipped(candidate, clip))
    if p is not None:
        emit = emit + p.chunk(3)[1] * c
    return [f[0](clipped(emit, clip)) * f[2](c), c]
