"""onnxscript, as a job sees it."""

from tensorsmith.backends.compiler import Releases
from tensorsmith.backends.onnxscript.driver import OnnxScriptDriver
from tensorsmith.backends.optimizer.base import Optimizer


class OnnxScript(Optimizer):
    driver = OnnxScriptDriver
    releases, tracker = Releases("onnxscript"), "microsoft/onnxscript"


COMPILER = OnnxScript()
