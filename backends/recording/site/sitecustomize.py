"""Python imports this at its start, under `tensorsmith record`. It may be any version of Python."""

import os
import sys

_HERE = os.path.dirname(os.path.abspath(__file__))  # noqa: PTH100, PTH120


def _start() -> None:
    import importlib

    sys.path[:] = [entry for entry in sys.path if entry != _HERE]
    if sys.version_info >= (3, 10) and "TENSORSMITH_RECORDS" in os.environ:
        package = sys.modules["tensorsmith_recorder"] = type(sys)("tensorsmith_recorder")
        package.__path__ = [_HERE.rsplit(os.sep, 3)[0]]
        importlib.import_module("tensorsmith_recorder.backends.recording.hook").install()
    own = sys.modules.pop(__name__)
    try:
        importlib.import_module(__name__)  # the one that this has hidden
    except ImportError as error:
        if error.name != __name__:
            raise
        sys.modules[__name__] = own


_start()
