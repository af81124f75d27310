"""Is wrong on each operator in `faults.txt` beside it, so a test can add bugs as it goes."""

from pathlib import Path

import planted
import wrong


def prepare(model):
    faults = Path(__file__).with_name("faults.txt").read_text().split()
    is_faulty = any(planted.is_triggered(model, op) for op in faults)
    return wrong.Wrong(model) if is_faulty else planted.Correct(model)
