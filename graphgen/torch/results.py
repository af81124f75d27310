"""What a program's tensors and gradients must be like."""

from typing import Any

import torch

from .draft import SourceDraft
from .errors import RejectStatement
from .profile import Profile
from .scope import Scope
from .validity import MOST_ELEMENTS

LARGEST = 1e6
# Well below where a signed integer overflows, which C++ leaves undefined.
LARGEST_INTEGERS = {torch.int32: 2**27, torch.int64: 2**44}
CONDITIONS_AND_INDICES = (torch.bool, torch.int64)


def require_usable(x: Any, profile: Profile, is_random: bool = False) -> None:
    is_dense = torch.is_tensor(x) and x.layout == torch.strided
    if not is_dense or x.dtype not in (*profile.allowed, *CONDITIONS_AND_INDICES):
        raise RejectStatement("not a plain tensor")
    if x.numel() > MOST_ELEMENTS:
        raise RejectStatement("too large")
    if is_random or not x.numel() or x.dtype == torch.bool:
        return
    x = x.detach()
    is_float = x.is_floating_point() or x.is_complex()
    if is_float and profile.special:
        return
    x = x.masked_fill(x.isneginf(), 0) if x.is_floating_point() else x  # as masks have
    largest = (x if is_float else x.double()).abs().max().item()
    if not largest <= LARGEST_INTEGERS.get(x.dtype, LARGEST):
        raise RejectStatement("not finite, or nearly")
    if profile.whole and x.is_floating_point():
        is_exact = largest * torch.finfo(x.dtype).eps <= 1 and torch.equal(x, x.round())
        if not is_exact:
            raise RejectStatement("not whole numbers")


def require_gradients(scope: Scope, draft: SourceDraft) -> None:
    """Backward must run from any result, and give finite gradients."""
    arguments = [scope.names[name] for name in draft.arguments if name in draft.tensors]
    leaves = [x for x in (*arguments, *scope.module.parameters()) if x.requires_grad]
    results = [scope.evaluate(name) for name in (*draft.tensors, *draft.unread)]
    try:
        results = [x for x in results if x.grad_fn]
    except RuntimeError as error:  # a view, whose base was written in a way that autograd forbids
        raise RejectStatement(str(error)) from None
    if results:
        ones = [torch.ones_like(x) for x in results]
        gradients = torch.autograd.grad(results, leaves, ones, retain_graph=True, allow_unused=True)
        if not all(each is None or each.isfinite().all() for each in gradients):
            raise RejectStatement("a gradient is not finite")
