"""Deriving how far a correct compiler's results may lie from eager's."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, TypeVar

import numpy as np
import torch

from ...backends.worker.wire import Tensor
from ...graphgen import faults
from ...graphgen.torch.program.loading import opened
from .apart import apart
from .memory import is_dense
from .modes import AtenStep, Disturbing, Masking, OperatorMode, Undisturbed, Unstable
from .noise import AtenNoise
from .observation import SPECIAL, UNDEFINED, EagerEnvelope, Observation, Spread
from .observing import ObservedRun
from .reading import BITS, Watcher

MARGIN = 2  # the envelope is this many times as wide as the farthest sample is from eager
FACT_SEEDS = 200
UNSTABLE = "rounding, a tie or a random value decides a branch or a shape"
T = TypeVar("T")


class EagerSampler:
    """Runs a program in eager again and again, each time in a process of its own."""

    def __init__(self, program: bytes, with_gradients: bool) -> None:
        self.program, self.with_gradients = program, with_gradients
        self.steps: list[AtenStep] = []
        self.eager = _apart(self._run)
        self.centres = {name: _numbers(value) for name, value in self.eager.values.items()}
        self.spreads = {name: _nowhere(centre) for name, centre in self.centres.items()}
        self.varying: set[str] = set()

    def envelope(self, samples: int, least_roundoff: float) -> EagerEnvelope:
        recorded, self.steps = _apart(self._recorded)
        self._include(recorded, self.spreads)
        for number in range(samples):
            sample, movements, has_acted = _apart(partial(self._disturbed, number, least_roundoff))
            self._include(sample, self.spreads)
            for step, movement in zip(self.steps, movements, strict=True):
                step.movement = movement
            if not has_acted:  # every operator is exact
                break
        masks, may_overflow, may_be_singular = _apart(self._masked)
        masks |= self._masks_of_facts(masks)
        for name in masks.keys() & self.spreads.keys():
            self.spreads[name].mask[...] |= masks[name]
        self._mask_other_randomness()
        return EagerEnvelope(self.spreads, "", may_overflow, sorted(self.varying), may_be_singular)

    def _run(
        self, mode: OperatorMode | None = None, on_read: Watcher | None = None, random_seed: int = 0
    ) -> Observation:
        with opened(self.program) as folder:
            instance = folder.load()
            run = ObservedRun(instance, instance.forward, mode, on_read)
            run.forward(random_seed)
            if self.with_gradients:
                run.backward()
        return run.seen

    def _recorded(self) -> tuple[Observation, list[AtenStep]]:
        return self._run(mode := Undisturbed([])), mode.steps

    def _disturbed(self, number: int, least_roundoff: float) -> tuple[Observation, list[Any], bool]:
        noise = AtenNoise(number, least_roundoff)
        sample = self._run(Disturbing(self.steps, noise))
        return sample, [step.movement for step in self.steps], noise.has_acted

    def _masks_of_facts(self, masks: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
        """A single truth value that no seed changes does not depend on what was drawn."""
        singles = (name for name, x in self.centres.items() if x.dtype == bool and not x.ndim)
        if not (facts := {name for name in singles if masks.get(name)}):
            return {}
        unmasked = _apart(partial(self._masked, masks_draws=False))[0]
        facts = {name for name in facts if not unmasked[name]}
        return {name: unmasked[name] for name in facts and _apart(partial(self._constant, facts))}

    def _constant(self, names: set[str]) -> set[str]:
        for random_seed in range(1, FACT_SEEDS):
            values = self._run(random_seed=random_seed).values
            names = {x for x in names if x in values and values[x].data == self.centres[x]}
            if not names:
                break
        return names

    def _masked(self, masks_draws: bool = True) -> tuple[dict[str, np.ndarray], bool, bool]:
        masking, masks = Masking(self.steps, masks_draws), {}
        self._run(masking, lambda name, value: masks.update({name: _mask_of(value, masking)}))
        return masks, masking.may_overflow, masking.may_be_singular

    def _include(self, sample: Observation, spreads: Mapping[str, Spread]) -> None:
        """Text that rounding or the clock changes is only left out. A shape is another matter."""
        eager, optional = self.eager, {*self.eager.optional, *sample.optional}
        for name in (eager.types.keys() | sample.types.keys()) - optional:
            forms = {(seen.types.get(name), str(seen.shapes.get(name))) for seen in (eager, sample)}
            if len(forms) > 1:
                if name in eager.shapes or name in sample.shapes:
                    raise Unstable(UNSTABLE)
                self.varying.add(name)
        for name, spread in spreads.items():
            if name in sample.values and sample.values[name].data.shape == spread.mask.shape:
                _widen(spread, self.centres[name], _numbers(sample.values[name]))
            else:
                spread.mask[...] |= UNDEFINED

    def _mask_other_randomness(self) -> None:
        """Such as a random tensor that went through numpy, or the time of day."""
        changes = {name: _nowhere(centre) for name, centre in self.centres.items()}
        self._include(_apart(partial(self._run, random_seed=1)), changes)
        for name, (radius, mask) in self.spreads.items():
            change = changes[name]
            allowed = radius if name in self.eager.shapes else 0  # a GPU's sums vary by themselves
            if (((change.radius > allowed) | (change.mask > 0)) & (mask == 0)).any():
                mask |= UNDEFINED


def _apart(work: Callable[[], T]) -> T:
    def attempt() -> T:
        try:
            return work()
        except Unstable as error:
            raise Unstable(str(error) or UNSTABLE) from None
        except Exception as error:  # such as a factorisation of a matrix that is nearly singular
            if faults.is_ours(error):
                raise
            cause = f"{type(error).__name__}: {error}".strip().partition("\n")[0]
            raise Unstable(f"eager fails when its results are rounded otherwise: {cause}") from None

    return apart(attempt, Unstable)


def answer(
    question: str, program: bytes, details: Mapping[str, Any]
) -> tuple[dict[str, Any], list[Tensor]]:
    try:
        sampler = EagerSampler(program, details["with_gradients"])
        return {}, sampler.envelope(details["samples"], details["least_roundoff"]).encoded()
    except Unstable as error:
        return {}, EagerEnvelope(unstable=str(error)).encoded()


def _nowhere(centre: np.ndarray) -> Spread:
    return Spread(np.zeros(centre.shape), np.zeros(centre.shape, np.uint8))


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


def _mask_of(value: Any, masking: Masking) -> np.ndarray:
    mask = np.array(masking.escaped, np.uint8)
    if is_dense(value) and (found := masking.masks.read(value)) is not None:
        return mask | (found.unsqueeze(-1) if value.is_complex() else found).cpu().numpy()
    return mask
