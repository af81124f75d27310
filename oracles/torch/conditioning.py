"""Linear algebra on a matrix that rounding could make singular, or give equal eigenvalues."""

import torch

from .calls import AtenCall, is_inexact, widen
from .masks import Mask, everywhere, marked
from .noise import roundoff
from .observation import UNDEFINED
from .steps import MARGIN

# These divide by a singular value or a pivot, or count them. Each has its matrix's place.
DIVIDING = {
    **dict.fromkeys(["linalg_inv_ex", "linalg_solve_ex", "linalg_pinv", "linalg_lstsq"], 0),
    **dict.fromkeys(["linalg_solve_triangular", "linalg_slogdet", "linalg_qr", "geqrf"], 0),
    **dict.fromkeys(["linalg_cholesky_ex", "cholesky", "cholesky_inverse", "linalg_lu"], 0),
    **dict.fromkeys(["linalg_lu_factor_ex", "linalg_ldl_factor_ex"], 0),
    **dict.fromkeys(["triangular_solve", "cholesky_solve"], 1),
}
TRIANGULAR = {"linalg_solve_triangular", "triangular_solve", "cholesky_solve", "cholesky_inverse"}
SYMMETRIC = {"linalg_cholesky_ex", "cholesky", "linalg_ldl_factor_ex", "linalg_eigh"}
CUTTING_OFF = {"linalg_pinv", "linalg_lstsq"}  # they drop the singular values below a threshold
# Their vectors are any of a plane where two values are equal. Each has the results that are such.
DECOMPOSING = {"linalg_svd": (0, 2), "linalg_eigh": (1,), "linalg_eig": (0, 1)}


def is_sensitive(call: AtenCall) -> bool:
    is_listed = call.name in DIVIDING or call.name in DECOMPOSING
    return is_listed and all(is_inexact(t) and t.numel() for t in call.operands[:1])


def near_singular(call: AtenCall, radii: list[torch.Tensor]) -> list[Mask]:
    """For each result. No singular value moves farther than the norm of what is added (Weyl)."""
    at = DIVIDING.get(call.name, 0)
    matrix = _as_read(call, widen(call.operands[at]).nan_to_num(0, 0, 0))
    values = torch.linalg.svdvals(matrix)
    own_error = max(matrix.shape[-2:]) * roundoff(call.operands[at].dtype) * values[..., 0]
    reach = MARGIN * (torch.linalg.matrix_norm(radii[at], 2) + own_error)
    if call.name in DECOMPOSING:
        is_near, affected = _least_gap(call, matrix, values) <= 2 * reach, DECOMPOSING[call.name]
    else:
        is_near, affected = values[..., -1] <= reach, tuple(range(len(call.results)))
    if call.name in CUTTING_OFF and not radii[at].any():  # the same kernel drops the same values
        return [None] * len(call.results)
    return [
        _by_matrix(is_near, result) if place in affected else None
        for place, result in enumerate(call.results)
    ]


def _as_read(call: AtenCall, matrix: torch.Tensor) -> torch.Tensor:
    """Some read only one triangle."""
    if call.name not in TRIANGULAR | SYMMETRIC:
        return matrix
    is_upper = call.named.get("upper", call.name == "triangular_solve")
    half = matrix.triu() if is_upper or call.named.get("UPLO") == "U" else matrix.tril()
    diagonal = half.diagonal(0, -2, -1)
    if call.named.get("unitriangular"):
        return half + (1 - diagonal).diag_embed()
    return half + half.mH - diagonal.diag_embed() if call.name in SYMMETRIC else half


def _least_gap(call: AtenCall, matrix: torch.Tensor, singular: torch.Tensor) -> torch.Tensor:
    values = singular if call.name == "linalg_svd" else torch.linalg.eigvals(matrix)
    gaps = (values.unsqueeze(-1) - values.unsqueeze(-2)).abs()
    gaps.diagonal(0, -2, -1).copy_(singular if call.name == "linalg_svd" else torch.inf)
    return gaps.amin((-2, -1))


def _by_matrix(is_near: torch.Tensor, result: torch.Tensor) -> Mask:
    """Each matrix of a batch stands alone."""
    if result.shape[: is_near.dim()] != is_near.shape or result.dim() > is_near.dim() + 2:
        return everywhere(result, UNDEFINED * bool(is_near.any()))
    trailing = (1,) * (result.dim() - is_near.dim())
    return marked(is_near.view((*is_near.shape, *trailing)).expand(result.shape), UNDEFINED)
