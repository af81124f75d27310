"""Gives right answers, and then writes over its inputs."""

import planted

KEYS = planted.KEYS


class Scribbler(planted.Correct):
    def run(self, inputs):
        outputs = [output.copy() for output in super().run(inputs)]
        for array in inputs:
            array[...] = planted.spoiled(array)
        return outputs


prepare = planted.backend(Scribbler)
