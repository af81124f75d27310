"""Matrix products, and losses."""

from __future__ import annotations

from typing import Any

from tensorsmith.backends.torch.translation.kernel_names import F, Tensor, torch
from tensorsmith.backends.torch.translation.node import OnnxNode
from tensorsmith.backends.torch.translation.rules import kernel, rule, templates
from tensorsmith.backends.torch.translation.values import literal

templates(MatMul="{0} @ {1}")
templates(Det="torch.linalg.det({0})", widened=True)


@kernel("Gemm")
def gemm(
    a: Tensor,
    b: Tensor,
    c: Tensor | None = None,
    *,
    alpha: float = 1.0,
    beta: float = 1.0,
    transA: int = 0,
    transB: int = 0,
) -> Tensor:
    a, b = a.T if transA else a, b.T if transB else b
    if not a.is_floating_point():
        if alpha != int(alpha) or (c is not None and beta != int(beta)):
            raise NotImplementedError("fractional factors of integers are not supported")
        alpha, beta = int(alpha), int(beta)
    if c is None:
        return a @ b if alpha == 1 else torch.addmm(a.new_zeros(()), a, b, alpha=alpha)
    return torch.addmm(c, a, b, alpha=alpha, beta=beta)


@rule("Einsum", widened=True)
def einsum(node: OnnxNode) -> str:
    equation = literal(node.attributes["equation"].replace(" ", ""))
    if node[0].is_float:
        return f"torch.einsum({equation}, {', '.join(map(str, node.operands))})"
    operands = ", ".join(f"{value}.long()" for value in node.operands)
    return f"torch.einsum({equation}, {operands}).to(torch.{node[0].dtype})"


@kernel("NegativeLogLikelihoodLoss", widened=True)
def likelihood_loss(
    x: Tensor, target: Tensor, weight: Tensor | None = None, **attributes: Any
) -> Tensor:
    return F.nll_loss(x, target.long(), weight, **attributes)


@kernel("SoftmaxCrossEntropyLoss", widened=True)
def cross_entropy_loss(
    x: Tensor, target: Tensor, weight: Tensor | None = None, **attributes: Any
) -> tuple[Tensor, ...]:
    logs = torch.log_softmax(x, 1)
    return F.nll_loss(logs, target.long(), weight, **attributes), logs
