"""Inductor's and AOTAutograd's caches of compiled graphs, of which each test has its own."""

import os
import shutil
from pathlib import Path

HASH_FOLDER_LENGTH = 2
OF_GRAPHS = {"fxgraph", "aotautograd"}


class GraphCache:
    """One folder, which is emptied for each test of all but what the warm-up left."""

    def __init__(self) -> None:
        self.folder = Path(os.environ["TMPDIR"], "inductor")
        self._lasting: set[Path] = set()

    def keep_all_but_graphs(self) -> None:
        paths = self.folder.rglob("*")
        self._lasting = {p for p in paths if p.relative_to(self.folder).parts[0] not in OF_GRAPHS}

    def empty(self) -> None:
        """Folders at the top stay, since inductor makes some only once, unless they are hashes."""
        for path in set(self.folder.rglob("*")) - self._lasting:
            if path.is_file():
                path.unlink()
            elif path.parent != self.folder or len(path.name) == HASH_FOLDER_LENGTH:
                shutil.rmtree(path, ignore_errors=True)

    @property
    def holds_a_graph(self) -> bool:
        return any(p.is_file() for name in OF_GRAPHS for p in (self.folder / name).rglob("*"))
