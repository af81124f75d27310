"""Write an ONNX model as plain torch source. Nothing here imports torch."""

from tensorsmith.backends.torch.translation.spelling import SPELLINGS
from tensorsmith.backends.torch.translation.translate import NEWEST_OPSET, Translation, translate
from tensorsmith.backends.torch.translation.values import Untranslatable

__all__ = ["NEWEST_OPSET", "SPELLINGS", "Translation", "Untranslatable", "translate"]
