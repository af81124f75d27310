"""What `record` keeps of a program's use of onnxsim."""

from ..recording.taps import keeps_model

TAPS = {"onnxsim.onnx_simplifier": {"simplify": keeps_model}}
