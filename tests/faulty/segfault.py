"""Reads address zero."""

import ctypes

import planted

KEYS = planted.KEYS


def lower(model):
    ctypes.string_at(0)


prepare = planted.backend(lower)
