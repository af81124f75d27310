"""What `record` keeps of a program's use of onnxslim."""

from ..recording.taps import keeps_model

TAPS = {"onnxslim.cli._main": {"slim": keeps_model}}
