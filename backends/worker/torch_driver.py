"""torch.compile, on Python source that the job wrote."""

from .driver import Driver


class TorchDriver(Driver):
    LEVELS = ("eager", "aot_eager", "inductor")
    USUAL_LEVELS = ("inductor",)
    UNBUILT_LEVELS = ("max-autotune",)
    KEYS = ("dynamic",)
    TIMEOUT_S = 180.0
    INSTALL = 'From the checkout: pip install ".[torch]"'
