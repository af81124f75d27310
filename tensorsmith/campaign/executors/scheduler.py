"""The connection to a Dask scheduler, which is made anew when it breaks."""

import logging
import threading
import time
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from tensorsmith.graphgen.disk import one_line
from tensorsmith.graphgen.errors import BadInput

CONNECT_S = 20.0
RETRY_S = 1.0
CLOSE_S = 5.0


class Tls(NamedTuple):
    ca_file: Path | None = None
    cert: Path | None = None
    key: Path | None = None


class Scheduler:
    """Dask's own client gives up after one time limit, and is then closed for good."""

    def __init__(self, address: str, tls: Tls) -> None:
        self.address, self._tls = address, tls
        self.client = _connect(address, tls)
        self._next_client: Future[Any] | None = None

    @property
    def is_connected(self) -> bool:
        return self.client.status == "running"

    def threads(self) -> dict[str, int]:
        """Of each worker, by its address."""
        return self.client.nthreads(callback_timeout=CONNECT_S)

    def names(self) -> dict[str, str]:
        workers = self.client.scheduler_info(n_workers=-1)["workers"]
        return {address: str(worker["name"]) for address, worker in workers.items()}

    def reconnect(self) -> bool:
        """Whether there is a new client yet. It never waits, so a campaign can still be stopped."""
        if self._next_client is None:
            self._next_client = Future()
            arguments = self.client, self._next_client
            threading.Thread(target=self._replace, args=arguments, daemon=True).start()
        if not self._next_client.done():
            return False
        self.client, self._next_client = self._next_client.result(), None
        return True

    def _replace(self, old: Any, new: Future[Any]) -> None:
        _close(old)
        while not new.cancelled():
            try:
                client = _connect(self.address, self._tls)
            except BadInput:
                time.sleep(RETRY_S)
                continue
            if new.set_running_or_notify_cancel():
                new.set_result(client)
            else:
                _close(client)
            return

    def close(self) -> None:
        if self._next_client is None:
            _close(self.client)
        elif not self._next_client.cancel():
            _close(self._next_client.result())


def _close(client: Any) -> None:
    with suppress(Exception):  # its scheduler may be gone
        client.close(timeout=CLOSE_S)


def _connect(address: str, tls: Tls) -> Any:
    try:
        import distributed
    except ImportError:
        raise BadInput(
            '--cluster needs Dask. From the checkout: pip install ".[cluster]"'
        ) from None
    for logger in ("distributed", "distributed.client"):  # Dask gives each a level of its own
        logging.getLogger(logger).setLevel(logging.CRITICAL)
    security = None
    if any(tls):
        if not (tls.ca_file and tls.cert):
            raise BadInput("TLS needs both --tls-ca-file and --tls-cert")
        for path in filter(None, tls):
            if not path.is_file():
                raise BadInput(f"{path} does not exist")
        security = distributed.Security(
            tls_ca_file=str(tls.ca_file),
            tls_client_cert=str(tls.cert),
            tls_client_key=tls.key and str(tls.key),
            require_encryption=True,
        )
    if not address.strip():  # Dask would start a cluster of its own
        raise BadInput("--cluster needs a scheduler's address, such as tcp://127.0.0.1:8786")
    try:
        return distributed.Client(
            address, timeout=CONNECT_S, security=security, set_as_default=False
        )
    except Exception as error:
        cause = one_line(error.__cause__ or error)
        raise BadInput(f"cannot reach a Dask scheduler at {address}: {cause}") from None
