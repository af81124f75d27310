"""What a job keeps from batch to batch: what a back end supports, and the code that has run."""

import json
import time
import zlib
from weakref import WeakKeyDictionary

from tensorsmith.backends.runner.workers import Workers
from tensorsmith.backends.spec import Spec
from tensorsmith.feedback.sight import Sight
from tensorsmith.graphgen.support import Support

SHELF_LIFE = 2000  # times what it cost to take, which keeps that cost a sliver of the coordinator's

_opened: WeakKeyDictionary[Workers, dict[Spec, tuple[bytes, Support]]] = WeakKeyDictionary()
_sights: WeakKeyDictionary[Workers, dict[Spec, Sight]] = WeakKeyDictionary()


class SupportSnapshots:
    def __init__(self, support: Support) -> None:
        self._support, self._latest, self._expires = support, b"", 0.0
        self.latest()

    def latest(self) -> bytes:
        if time.monotonic() >= self._expires:
            before = time.thread_time()
            self._latest = zlib.compress(json.dumps(self._support.to_json()).encode(), 1)
            self._expires = time.monotonic() + SHELF_LIFE * (time.thread_time() - before)
        return self._latest


def opened(snapshot: bytes, spec: Spec, workers: Workers) -> Support:
    """A job goes on adding to its copy until a newer snapshot comes."""
    own = _opened.setdefault(workers, {})
    if spec not in own or own[spec][0] != snapshot:
        own[spec] = snapshot, Support.from_json(json.loads(zlib.decompress(snapshot)))
    own[spec][1].known_bugs.clear()
    return own[spec][1]


def forget(spec: Spec, workers: Workers) -> None:
    """What this job has added to its copy."""
    _opened.get(workers, {}).pop(spec, None)


def sight_of(spec: Spec, workers: Workers) -> Sight:
    return _sights.setdefault(workers, {}).setdefault(spec, Sight())
