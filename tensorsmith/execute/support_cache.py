"""What earlier campaigns learned of a build's support.

An acceptance is believed. A refusal may have had a passing cause, such as a licence server that was
down, so only the refused node is kept, to be tried again.
"""

import hashlib
import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from tensorsmith.backends.cache import cache_folder
from tensorsmith.backends.compiler import compiler_of
from tensorsmith.backends.spec import Spec
from tensorsmith.graphgen.disk import write_file
from tensorsmith.graphgen.support import Features, Support

FORMAT = 2
MOST_REFUSALS, LONGEST_NODE = 1500, 1 << 14
Refusals = Mapping[Features, str]  # each refused node, as `program_as_text` gives it


class SupportCache:
    """`fingerprints` are of the build, and of a baseline that had to accept each node too."""

    def __init__(self, spec: Spec, *fingerprints: str) -> None:
        # A provider or an option may change what is supported; a level or a pass does not.
        compiler = compiler_of(spec)
        ignored = {*compiler.options.keys, "disable", "precision"} - {*compiler.options.of_support}
        identity = repr((fingerprints, spec.without_keys(ignored).keys)).encode()
        name = hashlib.sha256(identity).hexdigest()[:20]
        self._file: Path = cache_folder() / f"support-{FORMAT}" / f"{name}.json"

    def load(self) -> tuple[Support, Refusals]:
        """A cache that cannot be read only costs the time to learn it again."""
        try:
            stored = json.loads(self._file.read_bytes())
            refusals = {frozenset(features): node for features, node in stored["refusals"]}
            return Support.from_json(stored), refusals
        except (OSError, ValueError, KeyError, TypeError):
            return Support(), {}

    def save(self, support: Support, refusals: Refusals) -> None:
        """Add to what is there, with one node for each thing that seems to be unsupported."""
        merged, earlier = self.load()
        merged.merge(support)
        by_cause = {
            features - merged.accepted or features: (sorted(features), node)
            for features, node in {**earlier, **refusals}.items()
            if not merged.knows(features) and len(node) <= LONGEST_NODE
        }
        merged.blame, merged.pair_blame = {}, {}
        stored = merged.to_json() | {"refusals": list(by_cause.values())[-MOST_REFUSALS:]}
        with suppress(OSError):
            write_file(self._file, json.dumps(stored).encode())
