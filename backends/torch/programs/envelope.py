"""Deriving how far a correct compiler's results may lie from eager's."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import torch

from ...worker.wire import Tensor
from .loading import Instance, opened
from .memory import is_dense
from .modes import Disturbing, Masking, OperatorMode, Recording, Step, Unstable
from .noise import Noise
from .observation import SPECIAL, UNDEFINED, Envelope, Observation, Spread
from .observing import BITS, Reader, Run

MARGIN = 2  # the envelope is this many times as wide as the farthest sample is from eager
UNSTABLE = "rounding, a tie or a random value decides a branch or a shape"


class Sampler:
    """Runs a program in eager again and again, each time from a fresh instance."""

    def __init__(self, load: Callable[[], Instance], with_gradients: bool) -> None:
        self.load, self.with_gradients = load, with_gradients
        self.steps: list[Step] = []

    def run(
        self, mode: OperatorMode | None, on_read: Reader | None = None, random_seed: int = 0
    ) -> Observation:
        instance = self.load()
        run = Run(instance, instance.forward, mode, on_read)
        run.forward(random_seed)
        if self.with_gradients:
            run.backward()
        return run.seen

    def envelope(self, samples: int, least_roundoff: float) -> Envelope:
        eager = self.run(None)
        centres = {name: _numbers(value) for name, value in eager.values.items()}
        spreads = {
            name: Spread(np.zeros(centre.shape), np.zeros(centre.shape, np.uint8))
            for name, centre in centres.items()
        }

        def include(sample: Observation) -> None:
            if (sample.types, sample.shapes) != (eager.types, eager.shapes):
                raise Unstable
            for name, spread in spreads.items():
                _widen(spread, centres[name], _numbers(sample.values[name]))

        include(self.run(Recording(self.steps)))
        for number in range(samples):
            noise = Noise(number, least_roundoff)
            include(self.run(Disturbing(self.steps, noise)))
            if not noise.has_acted:  # every operator is exact
                break
        masking = Masking(self.steps)
        self.run(masking, lambda name, value: _add_mask(spreads[name], masking, value))
        self._mask_other_randomness(centres, spreads)
        return Envelope(spreads, may_overflow=masking.may_overflow)

    def _mask_other_randomness(
        self, centres: dict[str, np.ndarray], spreads: dict[str, Spread]
    ) -> None:
        """Such as Python's own, or a random tensor that went through numpy."""
        other = self.run(None, random_seed=1)
        for name, (radius, mask) in spreads.items():
            if name not in other.values or other.values[name].data.shape != mask.shape:
                raise Unstable
            change = Spread(np.zeros_like(radius), np.zeros_like(mask))
            _widen(change, centres[name], _numbers(other.values[name]))
            if (((change.radius > radius) | (change.mask > 0)) & (mask == 0)).any():
                mask |= UNDEFINED


def answer(
    question: str, program: bytes, details: Mapping[str, Any]
) -> tuple[dict[str, Any], list[Tensor]]:
    with opened(program) as folder:
        sampler = Sampler(folder.load, details["with_gradients"])
        return {}, _derived(sampler, details["samples"], details["least_roundoff"]).encoded()


def _derived(sampler: Sampler, samples: int, least_roundoff: float) -> Envelope:
    try:
        return sampler.envelope(samples, least_roundoff)
    except Unstable:
        return Envelope(unstable=UNSTABLE)
    except Exception as error:  # such as a factorisation of a matrix that is nearly singular
        cause = f"{type(error).__name__}: {error}".strip().partition("\n")[0]
        return Envelope(unstable=f"eager fails when its results are rounded otherwise: {cause}")


def _numbers(value: Tensor) -> np.ndarray:
    """Floats in float64. The user's interpreter may lack ml_dtypes."""
    if value.is_bits:
        bits = torch.from_numpy(value.data).view(BITS[value.data.itemsize])
        return np.asarray(bits.view(getattr(torch, value.dtype)).double().numpy())
    return value.data.astype(np.float64) if value.data.dtype.kind == "f" else value.data


def _widen(spread: Spread, centre: np.ndarray, sample: np.ndarray) -> None:
    radius, mask = spread
    if centre.dtype.kind != "f":
        mask[sample != centre] |= UNDEFINED
        return
    is_finite = np.isfinite(sample) & np.isfinite(centre)
    with np.errstate(all="ignore"):
        np.maximum(radius, np.where(is_finite, MARGIN * np.abs(sample - centre), 0), out=radius)
    mask[~is_finite & (sample != centre)] |= SPECIAL


def _add_mask(spread: Spread, masking: Masking, value: Any) -> None:
    mask = spread.mask
    mask |= masking.escaped
    if is_dense(value) and (found := masking.masks.read(value)) is not None:
        mask |= (found.unsqueeze(-1) if value.is_complex() else found).cpu().numpy()
