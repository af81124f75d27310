"""Gives wrong values in every output."""

import planted

KEYS = planted.KEYS


class Wrong(planted.Correct):
    def run(self, inputs):
        return [planted.spoiled(output) for output in super().run(inputs)]


prepare = planted.backend(Wrong)
