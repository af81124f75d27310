"""Takes memory until it is stopped, or has 6 GiB."""

import time

import planted

KEYS = planted.KEYS


def lower(model):
    hoard = []
    for _ in range(192):
        hoard.append(b"x" * (32 << 20))
        time.sleep(0.01)
    time.sleep(3600)


prepare = planted.backend(lower)
