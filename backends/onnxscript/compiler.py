"""onnxscript, as a job sees it."""

from tensorsmith.backends.onnxscript.driver import OnnxScriptDriver
from tensorsmith.backends.optimizer.base import Optimizer


class OnnxScript(Optimizer):
    driver = OnnxScriptDriver
    package, tracker = "onnxscript", "microsoft/onnxscript"


COMPILER = OnnxScript()
