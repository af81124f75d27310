"""How a campaign's time is shared between its back ends: by their recent yield, with a floor."""

from collections.abc import Iterable
from dataclasses import dataclass

HALF_LIFE_S = 300.0  # of a back end's own time
PRIOR_S = 60.0  # each starts as if it had found one bug in this time
FLOOR = 0.25  # of the share of the one that yields most


@dataclass
class Share:
    charged_s: float = 0.0  # its time, each second counted the more the less it yields
    findings: float = 0.0
    seconds: float = 0.0

    @property
    def rate(self) -> float:
        return (self.findings + 1) / (self.seconds + PRIOR_S)

    def weight(self, everyone: Iterable["Share"]) -> float:
        return max(FLOOR, self.rate / max(share.rate for share in everyone))

    def spend(self, seconds: float, everyone: Iterable["Share"]) -> None:
        self.charged_s += seconds / self.weight(everyone)
        decay = 0.5 ** (seconds / HALF_LIFE_S)
        self.findings, self.seconds = self.findings * decay, self.seconds * decay + seconds
