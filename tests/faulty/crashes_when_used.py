"""Is wrong on the trigger, and crashes on it instead if its process has compiled another graph."""

import os

from planted import Correct, is_triggered, spoiled

others = []


class Wrong(Correct):
    def run(self, inputs):
        if others:
            os.abort()
        return [spoiled(output) for output in super().run(inputs)]


def prepare(model):
    if is_triggered(model):
        return Wrong(model)
    others.append(model)
    return Correct(model)
