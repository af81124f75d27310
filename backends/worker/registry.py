"""The compilers that come with a driver."""

from .driver import Driver
from .ort_driver import OrtDriver
from .torch_driver import TorchDriver
from .tvm_driver import TvmDriver

DRIVERS: dict[str, type[Driver]] = {
    "onnxruntime": OrtDriver,
    "tvm": TvmDriver,
    "torch": TorchDriver,
}
