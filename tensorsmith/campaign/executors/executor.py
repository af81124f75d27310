"""What a coordinator needs of those who do its work: local processes, or a cluster."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, Self

from tensorsmith.campaign.job.usage import Usage
from tensorsmith.campaign.plan import Target

Work = Future[tuple[Any, Usage]]


class JobLost(Exception):
    """The process that had the task is gone."""


class Executor(ABC):
    @property
    @abstractmethod
    def size(self) -> int:
        """How many tasks can run at once."""

    @abstractmethod
    def prepare(self) -> list[Target]:
        """One for each of the plan's SPECs. Raises BadInput if one cannot be tested."""

    @abstractmethod
    def has_room(self, target: Target) -> bool: ...

    @abstractmethod
    def submit(self, target: Target, task: Callable[..., object], *arguments: object) -> Work:
        """The task is called with the plan and the job's workers, ahead of these arguments."""

    def look_around(self) -> None:  # noqa: B027
        """Notice who has come and gone."""

    def is_deserted(self, target: Target) -> bool:
        """Nobody can work for it, and nobody has come for a long time."""
        return False

    def carries_on_without(self, work: Work, target: Target, reason: str) -> bool:
        """The device or the disk broke where this work ran. Is there another?"""
        return False

    def hurry(self) -> None:  # noqa: B027
        """Ask the tasks that are running to end."""

    @abstractmethod
    def close(self) -> None:
        """It waits for no task."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
