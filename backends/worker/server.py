"""The worker's loop: one request, one reply."""

import os
import pkgutil
import re
import resource
import time
import traceback
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

from ...graphgen import faults
from ..probes.session import WorkerProbes, whereabouts
from . import clock, forking, memory, wire
from .driver import (
    CAUSED_BY,
    Driver,
    Executable,
    Refusal,
    Request,
    Settings,
    Unusable,
    WrongInterface,
)
from .locks import WAITING, Lock
from .wire import Message, Tensor

STAGE_WIDTH = 8
MAX_FRAMES = 5
MAX_MESSAGE = 4000
KEPT_PROGRAM = 1 << 22  # bytes; a larger one is kept only once it has been rerun
FEW_COPIES, MANY_COPIES = 25, 400  # after which huge pages pay, and are worth renewing
GLUE = re.compile(r"\.pxi:|:TVMFFI|^onnxruntime_inference_collection")


def serve(request_fd: int, reply_fd: int, stage_fd: int) -> None:
    server = Server(stage_fd)
    if descriptors := converse(server, request_fd, reply_fd):
        converse(server, *descriptors)
        forking.leave()


def converse(server: "Server", request_fd: int, reply_fd: int) -> list[int] | None:
    """Until told to exit. A fork returns at once, with the descriptors that it is to use."""
    with os.fdopen(request_fd, "rb") as requests, os.fdopen(reply_fd, "wb") as replies:

        def read(size: int) -> bytes:
            data = requests.read(size)
            if len(data) < size:
                raise SystemExit
            return data

        while (request := wire.decode(read)).header["do"] != "exit":
            is_large = len(request.blob) > KEPT_PROGRAM
            reply = server.answer(request)
            if is_large:
                memory.give_back()
            replies.write(wire.encode(reply))
            replies.flush()
            if reply.header.get("forks") and (descriptors := forking.fork(request_fd)):
                return descriptors
    return None


class Server:
    driver: Driver
    gpu: str | None = None  # its name

    def __init__(self, stage_fd: int) -> None:
        self.stage_fd = stage_fd
        self.stage = ""
        self.probes: WorkerProbes | None = None
        self.latest: tuple[object, Executable] | None = None
        self.copies = 0  # that tests have run in
        self.held: dict[int, Callable[[], object]] = {}  # calls to be timed, by slot

    def answer(self, request: Message) -> Message:
        with faults.collected() as noted:
            try:
                reply = self._answer(request)
            except faults.Fault as fault:
                reply = Message({"fault": str(fault)})
        if noted and not reply.header.get("is_poisoned"):  # which fails whoever uses it next
            reply.header["faults"] = noted
        return reply

    def _answer(self, request: Message) -> Message:
        header = request.header
        if header["do"] in ("run", "rerun", "dry_run", "hold", "query"):
            return self.isolated_test(request)
        if header["do"] == "sample":
            return self.sample(header["slot"])
        try:
            reply = self.set_up(header)
            if self.probes and header["do"] in ("load", "warm_up"):
                self.probes.after_set_up()
            return Message(reply)
        except Unusable as error:
            return Message({"unusable": str(error)})
        except Exception as error:
            return Message({"unusable": f"{type(error).__name__}: {error}"})

    def set_up(self, header: dict[str, Any]) -> dict[str, Any]:
        if header["do"] == "locate":
            return {"roots": whereabouts(header["packages"]), "probed": []}
        if header["do"] == "load":
            self.load(header["driver"], header["name"], header["probes"], header["gpu"])
        elif header["do"] == "describe":
            return {**self.driver.describe(), "devices": ["cpu", self.gpu] if self.gpu else ["cpu"]}
        elif header["do"] == "sources":
            native = self.probes.native() if self.probes else {}
            return self.driver.sources(header["packages"]) | native
        elif header["do"] == "patterns":
            return {"patterns": self.driver.patterns()}
        elif header["do"] == "check":
            self.driver.check(Settings(**header["settings"]))
        elif header["do"] == "fork":
            return {"forks": self.can_fork}
        elif header["do"] == "warm_up":
            self.driver.warm_up(Settings(**header["settings"]))
            return {"warnings": self.driver.warnings}
        return {}

    def load(self, path: str, name: str, probes: Sequence[str] | None, gpu: int | None) -> None:
        """`path` is "module:class", as seen from our root package."""
        kind: type[Driver] = pkgutil.resolve_name(f"{__name__.partition('.')[0]}.{path}")
        self.probes = WorkerProbes(partial(kind.probed_file, name), *probes) if probes else None
        try:
            self.driver = kind(name)
        except ModuleNotFoundError as error:
            problem = f"{name} is not installed" if error.name == name else str(error)
            raise Unusable(f"{problem}. {kind.INSTALL}") from error
        # First, since the device decides how some libraries must be imported.
        self.gpu = None if gpu is None else self.driver.use_gpu(gpu)
        if probes:
            self.driver.allow_for_probes()

    @property
    def can_fork(self) -> bool:
        """A CUDA context does not survive it."""
        return self.driver.FORKS and not self.gpu and forking.is_safe_to_fork()

    def enter(self, stage: str) -> None:
        self.stage = stage
        os.pwrite(self.stage_fd, stage.ljust(STAGE_WIDTH).encode(), 0)

    def share_the_device(self, lock: Sequence[str] | None, held: ExitStack) -> None:
        if lock:
            self.enter(WAITING)
            held.enter_context(Lock(*lock).shared())

    def device_error(self) -> Exception | None:
        """After a device-side assert or a bad address, every later call fails with it."""
        try:
            if self.gpu:
                self.driver.synchronise()
        except Exception as error:
            return error
        return None

    def isolated_test(self, message: Message) -> Message:
        """A program that is code may change anything, so it gets a process of its own."""
        header = message.header
        is_kept = header["do"] == "hold" or header.get("in_sequence")
        self.held = {k: v for k, v in self.held.items() if header.get("slot", k) != k}
        asked = header["format"], header.get("question"), message.blob
        if is_kept or not self.driver.runs_code(*asked):
            return self.test(message)
        self.enter("compile")
        with faults.as_ours():
            self.driver.preload(message.blob, header.get("question"))
        if self.can_fork:
            self.copies += 1
            if self.copies % MANY_COPIES == FEW_COPIES:
                memory.use_huge_pages()
            return forking.in_a_copy(lambda: self.last_test(message))
        reply = self.last_test(message)
        reply.header["is_spoilt"] = "slot" not in header
        return reply

    def last_test(self, message: Message) -> Message:
        try:
            return self.test(message)
        finally:
            self.driver.clean_up()

    def test(self, message: Message) -> Message:
        """Most compilers compile on the CPU alone, and need the device's lock only to run."""
        with ExitStack() as held:
            share = partial(self.share_the_device, message.header.get("lock"), held)
            if not self.driver.COMPILES_ON_THE_DEVICE:
                return self._test(message, share)
            share()
            return self._test(message, lambda: None)

    def _test(self, message: Message, before_running: Callable[[], None]) -> Message:
        header, (constants, *input_sets) = message.header, message.groups
        action, names = header["do"], (header["inputs"], header["outputs"])
        settings, program = Settings(**header["settings"]), message.take_blob()
        request = Request(settings, program, constants, *names, input_sets, self.enter)
        request.format, request.details = header["format"], header
        del program  # so that the driver can free a large one
        reply: dict[str, Any] = {"status": "ran"}
        outputs: Sequence[Sequence[Tensor]] = []
        if action == "hold":
            memory.forget_the_peak()
        cpu_before, started = cpu_seconds(), time.perf_counter()
        try:
            self.enter("compile")
            if action == "query":
                outputs = self.driver.query(header["question"], request)
            elif executable := self.prepare(action, request):
                reply["compile_s"] = time.perf_counter() - started
                before_running()
                self.enter("run")
                outputs = self.driver.call(executable, request)
                reply.update(run_s=request.run_s, violation=request.violation)
                reply["is_cached"] = request.is_cached
                if action == "hold":
                    self.held[header["slot"]] = self.driver.timeable(executable, request)
                    reply["peak_bytes"] = memory.peak_bytes()
            else:
                reply["status"] = "compiled"
            reply.setdefault("compile_s", time.perf_counter() - started)
        except faults.Fault:
            if not self.device_error():  # or it is a kernel's, which we were the first to wait for
                raise
        except WrongInterface as error:
            return Message({"unusable": str(error)})
        except Exception as error:
            reply.setdefault("compile_s", time.perf_counter() - started)
            reply.update(self.failure(error, request), failed_pass=request.running_pass)
        if poison := self.device_error():
            if reply["status"] in ("ran", "compiled"):  # some handler has swallowed it
                reply.update(self.failure(poison, request))
            reply["is_poisoned"], outputs = True, ()
        if self.probes:
            self.probes.after_a_test()
        reply.update(rewrites=list(dict.fromkeys(request.rewrites)), report=request.report)
        return Message({**reply, "cpu_s": cpu_seconds() - cpu_before}, outputs)

    def sample(self, slot: int) -> Message:
        reply: dict[str, Any] = {"status": "error", "detail": "", "rewrites": []}
        cpu_before = cpu_seconds()
        try:
            call = clock.yardstick if slot == clock.YARDSTICK_SLOT else self.held[slot]
            reply.update(run_s=clock.sample(call), status="ran")
        except Exception as error:
            reply["message"] = self.driver.explain(error)[:MAX_MESSAGE]
            reply["is_poisoned"] = bool(self.device_error())
        return Message({**reply, "cpu_s": cpu_seconds() - cpu_before})

    def prepare(self, action: str, request: Request) -> Executable | None:
        """A rerun takes what the latest run compiled, if that is the same."""
        is_kept = action == "rerun" or len(request.program) < KEPT_PROGRAM
        key = (request.settings, request.path, request.program if is_kept else b"")
        if action == "rerun" and self.latest and self.latest[0] == key:
            return self.latest[1]
        self.latest = None
        executable = (self.driver.dry_run if action == "dry_run" else self.driver.compile)(request)
        if executable and is_kept:
            self.latest = key, executable
        return executable

    def failure(self, error: Exception, request: Request) -> dict[str, Any]:
        stage = self.stage
        if isinstance(error, Refusal):
            return {"status": "refused", "stage": stage, "message": str(error)[:MAX_MESSAGE]}
        faults.note_if_a_slip("running a test", error)
        cause = self.driver.cause_of(error, request)
        chain = [cause, *_innermost_cause(error)] if cause is error else [cause]
        message = CAUSED_BY.join(self.driver.explain(each)[:MAX_MESSAGE] for each in chain)
        is_declined = self.driver.is_refusal(error, request)
        return {
            "status": "refused" if is_declined else "error",
            "is_declined": is_declined,
            "stage": stage,
            "message": message,
            "detail": "".join(traceback.format_exception(error)),
            "frames": frames_of(cause),
        }


def _innermost_cause(error: BaseException) -> list[BaseException]:
    chain = [error]
    while (cause := chain[-1].__cause__) and cause not in chain:
        chain.append(cause)
    return chain[1:][-1:]


def frames_of(error: BaseException) -> list[str]:
    """Innermost first."""
    frames = []
    for frame, _ in traceback.walk_tb(error.__traceback__):
        path = Path(frame.f_code.co_filename)
        # TVM adds native frames, each named by its whole C++ signature.
        function = frame.f_code.co_name.partition("(")[0].rpartition(" ")[2]
        if not faults.is_own_file(path) and not GLUE.search(f"{path.name}:{function}"):
            frames.append(f"{_lasting_name(path)}:{function}")
    return frames[::-1][:MAX_FRAMES]


def _lasting_name(path: Path) -> str:
    """A file that the compiler has generated has another name each time."""
    is_generated = path.is_relative_to(os.environ["TMPDIR"]) and path.name != "program.py"
    return "<generated>" if is_generated or path.name.startswith("<eval_with_key>") else path.name


def cpu_seconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime
