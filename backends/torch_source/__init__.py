"""Write an ONNX model as plain torch source. Nothing here imports torch."""

from backends.torch_source.spelling import TRAITS
from backends.torch_source.translate import NEWEST_OPSET, Program, translate
from backends.torch_source.values import Untranslatable

__all__ = ["NEWEST_OPSET", "TRAITS", "Program", "Untranslatable", "translate"]
