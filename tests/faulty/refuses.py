"""Refuses every model."""


def prepare(model):
    raise NotImplementedError("no operator is supported")
