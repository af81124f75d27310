"""Goes wrong with time. `after=N` counts this process's compiles, and `then=` says what follows.

`then=poisoned` needs no count: a Tanh spoils every later model. With `once=FILE`, only the first
compile after that file is removed goes wrong. With `count=FILE`, all processes count together.
"""

import os
import signal
import time
from pathlib import Path

import planted

KEYS = ("after", "then", "once", "count")
compiles, is_poisoned = 0, False


class Wrong(planted.Correct):
    once = None  # a model that is only compiled shows nothing, and so does not use up the fault

    def run(self, inputs):
        if self.once:
            Path(self.once).touch()
        return [planted.spoiled(y) for y in super().run(inputs)]


def prepare(model, after=0, then="wrong", once=None, count=None):
    global compiles, is_poisoned
    compiles += 1
    if count:
        with Path(count).open("ab") as file:
            file.write(b".")
            compiles = file.tell()
    if then == "poisoned":
        has_tanh = planted.is_triggered(model, "Tanh")
        is_poisoned |= has_tanh
        return Wrong(model) if is_poisoned and not has_tanh else planted.Correct(model)
    if compiles <= int(after) or (once and Path(once).exists()):
        return planted.Correct(model)
    if once and then != "wrong":
        Path(once).touch()
    if then == "refuse":
        raise NotImplementedError("the licence server is down")
    if then == "killed":
        os.kill(os.getpid(), signal.SIGTERM)
    if then == "stopped":
        os.kill(os.getpid(), signal.SIGSTOP)
    if then == "slow":
        time.sleep(600)
    wrong = Wrong(model)
    wrong.once = once
    return wrong
