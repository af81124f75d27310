"""Fails with an internal error."""

import planted

KEYS = planted.KEYS


def lower(model):
    raise RuntimeError(f"internal error: no register for value {len(model.graph.node)}")


prepare = planted.backend(lower)
