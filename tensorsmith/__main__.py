"""The entry point: prepares the process, and turns every expected failure into one line."""

import os
import signal
import sys
from pathlib import Path

from tensorsmith.graphgen import faults
from tensorsmith.terminal import open_streams, plain
from tensorsmith.wording import counted

THREAD_COUNTS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
BAD_INPUT = 2
INTERRUPTED = 130
FAULTS_SHOWN = 3


def main() -> None:
    _forget_the_working_folder()
    is_recording = sys.argv[1:2] == ["record"]  # another command, which must see no change
    for name in () if is_recording else THREAD_COUNTS:  # a job has one core
        os.environ.setdefault(name, "1")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    open_streams()
    sys.exit(run(sys.argv[1:]))


def run(arguments: list[str]) -> int:
    with faults.collected() as noted:
        status = _run(arguments)
    for fault in list(dict.fromkeys(noted))[:FAULTS_SHOWN]:
        print(plain(fault).rstrip(), file=sys.stderr)
    if noted:
        failed = f"tensorsmith itself failed {counted(len(noted), 'time')}"
        print(f"warning: {failed}; please report it with the lines above", file=sys.stderr)
    return status


def _run(arguments: list[str]) -> int:
    import typer

    from tensorsmith.cli import app
    from tensorsmith.graphgen.errors import BadInput

    try:
        return app(arguments, prog_name="tensorsmith", standalone_mode=False) or 0
    except (KeyboardInterrupt, typer.Abort):
        return INTERRUPTED
    except typer.TyperException as error:
        problem = f"{error.format_message()} See --help."
    except BadInput as error:
        problem = str(error)
    except OSError as error:
        problem = f"{error.filename}: {error.strerror}" if error.filename else str(error)
    except Exception:  # Python's own exit status for this is 1, which means "found a bug"
        import traceback

        print(plain(traceback.format_exc()), end="", file=sys.stderr)
        problem = "this is a fault of tensorsmith itself; please report it with the lines above"
    print("error:", *map(plain, problem.split()), file=sys.stderr)
    return BAD_INPUT


def _forget_the_working_folder() -> None:
    """A compiler's checkout has its own `onnx` or `torch`, which must not shadow the real one."""
    here = Path.cwd()
    if here != Path(__file__).resolve().parents[1]:
        sys.path[:] = [entry for entry in sys.path if Path(entry).resolve() != here]


if __name__ == "__main__":
    main()
