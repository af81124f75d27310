"""Is correct, but takes 1 GiB for a graph with the trigger, which `--memory` allows."""

import planted


def hungry(model):
    _hoard = b"x" * (1 << 30)
    return planted.Correct(model)


prepare = planted.backend(hungry)
