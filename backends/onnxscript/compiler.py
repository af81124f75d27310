"""onnxscript, as a job sees it."""

from tensorsmith.backends.compiler import Releases
from tensorsmith.backends.onnxscript.driver import FOLDING, OnnxScriptDriver
from tensorsmith.backends.optimizer.base import Optimizer
from tensorsmith.backends.optimizer.dependencies import INFERENCE, REFERENCE
from tensorsmith.backends.project import Project


class OnnxScript(Optimizer):
    driver = OnnxScriptDriver
    releases = Releases("onnxscript")
    project = Project(
        "ONNX Script's optimizer", "microsoft/onnxscript", libraries=("onnx-ir", "onnx", "numpy")
    )
    calls = {FOLDING: (REFERENCE, INFERENCE)}


COMPILER = OnnxScript()
