"""The names that kernels are written against. They are never run here, so torch is not imported."""

from typing import TYPE_CHECKING

__all__ = ["F", "Tensor", "torch"]

if TYPE_CHECKING:
    import torch
    import torch.nn.functional as F
    from torch import Tensor
else:
    torch = F = Tensor = None
