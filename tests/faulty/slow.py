"""Its pass `dawdle` makes each call of a graph with the trigger 3 ms longer, if DAWDLE is set."""

import os
import time

import planted

LEVELS = ("plain", "optimised")
PASSES = ("tidy", "dawdle")


class Dawdling(planted.Correct):
    rewrites = ("dawdle",)

    def run(self, inputs):
        time.sleep(0.003)
        return super().run(inputs)


def prepare(model, level="optimised", disable=()):
    habit = os.environ.get("DAWDLE")
    if not (
        habit and level == "optimised" and "dawdle" not in disable and planted.is_triggered(model)
    ):
        return planted.Correct(model)
    if habit == "compiling":
        end = time.process_time() + 1.2
        while time.process_time() < end:
            pass
        return planted.Correct(model)
    return Dawdling(model)
