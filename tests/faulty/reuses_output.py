"""Returns the same buffers from every call."""

import planted

KEYS = planted.KEYS


class Thrifty(planted.Correct):
    def __init__(self, model):
        super().__init__(model)
        self.buffers = {}

    def run(self, inputs):
        results = []
        for index, output in enumerate(super().run(inputs)):
            results.append(self.buffers.setdefault((index, output.shape), output.copy()))
            results[-1][...] = output
        return results


prepare = planted.backend(Thrifty)
