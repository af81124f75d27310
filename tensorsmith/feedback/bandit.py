"""Favouring what has paid off lately, without ever giving up the rest."""

from collections import defaultdict

LEAST, MOST = 0.3, 2.5  # factors on an arm's usual share


class Bandit:
    """`memory_s` is the time after which a reward counts a third as much."""

    def __init__(self, memory_s: float) -> None:
        self.memory_s = memory_s
        self._rewards: dict[str, float] = defaultdict(float)
        self._seconds: dict[str, float] = defaultdict(float)

    def pay(self, arm: str, reward: float, seconds: float = 0.0) -> None:
        self._rewards[arm] += reward
        self._seconds[arm] += seconds

    def age(self, seconds: float) -> None:
        fading = 3 ** (-seconds / self.memory_s)
        for arm in self._seconds:
            self._rewards[arm] *= fading
            self._seconds[arm] *= fading

    def factors(self) -> dict[str, float]:
        """Each arm's reward for its time, against that of all. A young arm stays near 1."""
        reward, seconds = sum(self._rewards.values()), sum(self._seconds.values())
        if not (reward and seconds):
            return {}
        trust = 0.3 * seconds / len(self._seconds)
        return {
            arm: min(
                max((self._rewards[arm] * seconds / reward + trust) / (spent + trust), LEAST), MOST
            )
            for arm, spent in self._seconds.items()
        }
