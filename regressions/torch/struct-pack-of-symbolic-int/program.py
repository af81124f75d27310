"""A program about Python."""

import struct


class Object:

    def __init__(self, b):
        self.b = b


def forward(object11):
    return (struct.pack("h", object11.b),)


def inputs():
    object11 = Object(2)
    return (object11,)


def earlier_calls():
    (object11,) = inputs()
    yield (object11,)
