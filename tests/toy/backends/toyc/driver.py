import numpy as np

from ..worker.driver import Driver
from ..worker.wire import Tensor

KERNELS = {"neg": np.negative, "abs": np.abs, "flip": np.flip, "double": lambda x: 2 * x}


class ToyDriver(Driver):
    LEVELS = USUAL_LEVELS = ("plain", "fused")

    def describe(self):
        levels = {"levels": self.LEVELS, "usual_levels": self.LEVELS}
        return {"version": "1", "path": __file__, "fingerprint": "1", **levels}

    def compile(self, request):
        text = request.program.decode()
        if request.settings.level == "fused":
            text = text.replace("abs neg", "abs")  # the bug: it should be "neg abs"

        def run(inputs):
            (x,) = inputs
            for word in text.split():
                x = KERNELS[word](x)
            return [x]

        return run

    def to_native(self, tensor):
        return tensor.array().copy()

    def from_native(self, value):
        return Tensor.of(value.copy())
