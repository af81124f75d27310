"""The compilers that come with a driver."""

from ..onnxruntime.driver import OrtDriver
from ..torch.driver import TorchDriver
from ..tvm.driver import TvmDriver
from .driver import Driver

DRIVERS: dict[str, type[Driver]] = {
    "onnxruntime": OrtDriver,
    "tvm": TvmDriver,
    "torch": TorchDriver,
}
