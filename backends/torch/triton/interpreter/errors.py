"""The two ways in which interpreting a kernel ends early."""


class KernelFault(Exception):
    """The kernel does what would be a fault on a GPU too."""


class Uninterpretable(Exception):
    """The interpreter cannot say what a GPU would do."""
