"""Cleaning up after a process group, even if we are killed."""

import os
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

# It waits for its stdin to close, which only our death does.
SCRIPT = 'read -r _; kill -s KILL -- "-$1"; sleep 1; rm -rf -- "$2"'


class Sweeper:
    """Kills the group and removes its folder if this process dies first."""

    def __init__(self, group: int, folder: Path) -> None:
        self._group = group
        self._shell = subprocess.Popen(
            ["/bin/sh", "-c", SCRIPT, "sweeper", str(group), folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )

    def kill_the_group(self) -> None:
        """Now, leaving the folder."""
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._group, signal.SIGKILL)
        self._shell.kill()
        self._shell.communicate()
