"""A Dask cluster as the executor. Each task is pinned to a worker whose build has been checked."""

import asyncio
import math
import pickle
import time
import uuid
from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError, wait
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from weakref import WeakKeyDictionary

from tensorsmith import machine
from tensorsmith.backends.runner.workers import Workers
from tensorsmith.backends.spec import Spec
from tensorsmith.campaign.executors.executor import Executor, JobLost, Work
from tensorsmith.campaign.executors.scheduler import Scheduler, Tls
from tensorsmith.campaign.job import preflight, tasks
from tensorsmith.campaign.plan import Plan, Target
from tensorsmith.graphgen.disk import one_line
from tensorsmith.graphgen.errors import BadInput

PATIENCE_S = 120.0  # with no scheduler, or with no worker for a back end
CENSUS_S = 2.0
FAREWELL_S = 5.0


@dataclass
class Member:
    """One Dask worker. Each of its threads is a job."""

    address: str
    name: str
    threads: int
    fits: dict[Spec, bool] = field(default_factory=dict)
    vetting: tuple[Spec, Work] | None = None
    tasks: dict[Work, str | None] = field(default_factory=dict)  # with what is scarce in each

    @property
    def host(self) -> str:
        return urlsplit(self.address).hostname or ""


class Cluster(Executor):
    def __init__(self, plan: Plan, address: str, tls: Tls, warn: Callable[[str], None]) -> None:
        self.plan, self.address, self._warn = plan, address, warn
        self._expected = {spec: _fingerprint_here(spec, plan) for spec in plan.specs}
        self._scheduler = Scheduler(address, tls)
        self._lost_at: float | None = None  # while there is no scheduler
        self._members: dict[str, Member] = {}
        self._targets: dict[Spec, Target] = {}
        self._manned = dict.fromkeys(plan.specs, time.monotonic())  # when each last had a worker
        self._refusals: dict[Spec, str] = {}
        self._deliveries: dict[Work, Future[None]] = {}  # Dask forgets a task that nobody holds
        self._whose: WeakKeyDictionary[Work, Member] = WeakKeyDictionary()
        self._next_census = 0.0

    @property
    def size(self) -> int:
        return sum(m.threads for m in self._members.values() if any(m.fits.values()))

    def prepare(self) -> list[Target]:
        while True:
            self._next_census = 0.0  # or a refusal could end it before a good worker is seen
            self.look_around()
            members = self._members.values()
            if not (missing := [spec for spec in self.plan.specs if spec not in self._targets]):
                return [self._targets[spec] for spec in self.plan.specs]
            for spec in missing:
                if members and all(member.fits.get(spec) is False for member in members):
                    raise BadInput(f"no worker can test {spec}. {self._refusals[spec]}")
                if self._is_unmanned(spec) and not members:
                    raise BadInput(f"no worker joined {self.address} within {PATIENCE_S:.0f} s")
            time.sleep(0.1)

    def look_around(self) -> None:
        if self._lost_at is not None:
            self._await_the_scheduler(self._lost_at)
        elif not self._scheduler.is_connected:
            self._lose_the_scheduler("the connection closed")
        elif time.monotonic() >= self._next_census:
            self._next_census = time.monotonic() + CENSUS_S
            self._take_census()
        for member in list(self._members.values()):
            if len(member.fits) < len(self.plan.specs):
                self._vet(member)
        self._deliveries = {w: its for w, its in self._deliveries.items() if not w.done()}

    def _lose_the_scheduler(self, reason: str) -> None:
        """The next one knows none of our tasks, and its workers are vetted as newcomers."""
        self._warn(
            f"lost the scheduler at {self.address}: {reason}. "
            f"Waiting up to {PATIENCE_S:.0f} s for it to return."
        )
        self._lost_at = time.monotonic()
        for member in list(self._members.values()):
            self._forget(member)

    def _await_the_scheduler(self, lost_at: float) -> None:
        if self._scheduler.reconnect():
            self.plan.say(f"fuzzing again, as the scheduler at {self.address} has returned")
            self._lost_at, self._manned = None, dict.fromkeys(self._manned, time.monotonic())
        elif time.monotonic() - lost_at > PATIENCE_S:
            raise BadInput(
                f"the scheduler at {self.address} did not return within {PATIENCE_S:.0f} s. "
                "The same command resumes the campaign."
            )

    def _forget(self, member: Member) -> None:
        del self._members[member.address]
        for work in [*member.tasks, *([member.vetting[1]] if member.vetting else [])]:
            _settle(work.set_exception, JobLost())

    def _lose(self, member: Member) -> None:
        self._warn(f"worker {member.name} has left")
        self._forget(member)

    def _take_census(self) -> None:
        try:
            present = self._scheduler.threads()
            newcomers = present.keys() - self._members.keys()
            names = self._scheduler.names() if newcomers else {}
        except Exception as error:  # Dask has many names for it
            self._lose_the_scheduler(one_line(error))
            return
        for address in self._members.keys() - present.keys():
            self._lose(self._members[address])
        for address in sorted(newcomers):
            name = names.get(address, address)
            name = address if name == address else f"{name} ({address})"
            self._members[address] = Member(address, name, present[address])
        for spec in self.plan.specs:
            if any(member.fits.get(spec, True) for member in self._members.values()):
                self._manned[spec] = time.monotonic()

    def _vet(self, member: Member) -> None:
        if member.vetting and member.vetting[1].done():
            (spec, work), member.vetting = member.vetting, None
            if isinstance(work.exception(), JobLost):  # which says nothing of its build
                self._lose(member)
                return
            if problem := self._problem(spec, work):
                self._refuse(member, spec, problem)
            else:
                member.fits[spec] = True
        for spec in self.plan.specs:
            if not member.vetting and spec not in member.fits and self._may_try(member, spec):
                own = machine.own_fingerprint()
                member.vetting = spec, self._submit(member, _prepare_if_same, spec, own)

    def _may_try(self, member: Member, spec: Spec) -> bool:
        """A GPU or a board is left to the first few workers of its machine."""
        if spec in self._targets:
            most = self._targets[spec].most_jobs or math.inf
        else:
            most = math.inf if spec.is_builtin and spec.gpu is None else 1
        if most == math.inf:
            return True
        neighbours = (other for other in self._members.values() if other.host == member.host)
        users = (m for m in neighbours if m.fits.get(spec) or (m.vetting and m.vetting[0] == spec))
        return sum(user.threads for user in users) < most

    def _problem(self, spec: Spec, work: Work) -> str:
        if error := work.exception():
            return one_line(error)
        target: Target = work.result()[0]
        build, first = target.build, self._targets.get(spec)
        expected = first.build.fingerprint if first else self._expected[spec]
        if expected not in (None, build.fingerprint):
            return (
                f"it has another build of {build.name}: {build.version} at {build.path}, with "
                f"fingerprint {build.fingerprint} where the campaign's has {expected}"
            )
        if first and first.signature != target.signature:
            return f"it has another build of the baseline {target.baseline}"
        self._targets.setdefault(spec, target)
        return ""

    def _refuse(self, member: Member, spec: Spec, problem: str) -> None:
        """All need the same CPU builds, which give opinions on one another's findings."""
        self._refusals[spec] = f"worker {member.name} is refused for {spec}: {problem}"
        self._warn(self._refusals[spec])
        is_common = spec.is_builtin and spec.gpu is None
        for other in self.plan.specs if is_common else [spec]:
            member.fits[other] = False
            self._refusals.setdefault(other, self._refusals[spec])

    def _free(self, target: Target) -> Member | None:
        for member in self._members.values():
            if member.fits.get(target.spec) and not member.vetting:
                busy = [scarce for work, scarce in member.tasks.items() if not work.done()]
                most = target.most_jobs or member.threads
                if len(busy) < member.threads and busy.count(target.scarce) < most:
                    return member
        return None

    def has_room(self, target: Target) -> bool:
        return self._free(target) is not None

    def submit(self, target: Target, task: Callable[..., object], *arguments: object) -> Work:
        member = self._free(target)
        assert member is not None
        work = self._submit(member, task, *arguments)
        member.tasks = {w: its for w, its in member.tasks.items() if not w.done()}
        member.tasks[work] = target.scarce
        self._whose[work] = member
        return work

    def _submit(self, member: Member, task: Callable[..., object], *arguments: object) -> Work:
        work: Work = Future()
        call, client = OpaqueTask(self.plan, task, arguments), self._scheduler.client
        remote = client.submit(call, workers=[member.address], pure=False, key=call.key)

        # Dask's own callbacks share a thread, which a worker that dies with its answer would block.
        delivery = asyncio.run_coroutine_threadsafe(
            _deliver(remote, work), client.loop.asyncio_loop
        )
        work.add_done_callback(lambda _: delivery.cancel())
        self._deliveries[work] = delivery
        return work

    def is_deserted(self, target: Target) -> bool:
        return self._is_unmanned(target.spec)

    def _is_unmanned(self, spec: Spec) -> bool:
        return self._lost_at is None and time.monotonic() - self._manned[spec] > PATIENCE_S

    def carries_on_without(self, work: Work, target: Target, reason: str) -> bool:
        self._refuse(self._whose[work], target.spec, reason)
        return any(member.fits.get(target.spec) for member in self._members.values())

    def close(self) -> None:
        """The cluster lives on, so its compilers are told to exit."""
        with suppress(Exception):
            idle = [m for m in self._members.values() if all(work.done() for work in m.tasks)]
            wait([self._submit(member, tasks.end_run) for member in idle], FAREWELL_S)
        self._scheduler.close()


class OpaqueTask:
    """A task that Dask sees as one opaque thing, and so does not search for its own futures."""

    def __init__(self, plan: Plan, task: Callable[..., object], arguments: tuple[Any, ...]) -> None:
        self.key = f"{task.__name__.strip('_')}-{uuid.uuid4().hex}"
        self._pickled = pickle.dumps((plan, task, *arguments))

    def __call__(self) -> object:
        return tasks.with_usage(*pickle.loads(self._pickled))


def _prepare_if_same(plan: Plan, workers: Workers, spec: Spec, fingerprint: str) -> Target:
    if machine.own_fingerprint() != fingerprint:
        raise BadInput(f"it has another build of tensorsmith, in {Path(machine.__file__).parent}")
    return preflight.prepare(plan, workers, spec)


async def _deliver(remote: Any, work: Work) -> None:
    try:
        _settle(work.set_result, await remote)
    except BaseException as error:
        is_dasks = type(error).__module__.startswith(("distributed", "concurrent", "asyncio"))
        _settle(work.set_exception, JobLost() if is_dasks else error)


def _settle(setter: Callable[[Any], None], value: object) -> None:
    with suppress(InvalidStateError):  # the worker's leaving and its answer can cross
        setter(value)


def _fingerprint_here(spec: Spec, plan: Plan) -> str | None:
    """None if this machine lacks the compiler, and then the first worker to answer decides."""
    with Workers(plan.timeout, plan.memory) as workers, suppress(BadInput):
        return workers.describe(spec).fingerprint
    return None
