"""The former home of Reject, for the modules that have yet to follow it."""

from tensorsmith.graphgen.onnx.context import Reject

__all__ = ["Reject"]
