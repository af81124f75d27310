"""How long does a suite of 1,000 ONNX Runtime cases take, beside the bare compiler?

python benchmarks/suite_speed.py
"""

import contextlib
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import onnxruntime

from graphgen.files.reading import read_case

BACKEND = ("--backend", "onnxruntime:all")


def seconds(*arguments):
    started = time.perf_counter()
    subprocess.run([sys.executable, "-m", "tensorsmith", *arguments], stdout=subprocess.DEVNULL)
    return time.perf_counter() - started


def bare_seconds(cases):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    started = time.perf_counter()
    for case in cases:
        with contextlib.suppress(Exception):
            session = onnxruntime.InferenceSession(case.serialized, options, enable_fallback=False)
            session.run(None, case.input_sets[0])
    return time.perf_counter() - started


def main():
    with tempfile.TemporaryDirectory() as scratch:
        cases, suite = Path(scratch, "cases"), Path(scratch, "suite")
        seconds("generate", "-n", "1000", "--nodes", "3", "--dtypes", "float32", "--out", cases)
        seconds("regress", "add", suite, cases, *BACKEND)
        ours, bare = (
            seconds("regress", "run", suite),
            bare_seconds(list(map(read_case, cases.iterdir()))),
        )
        print(f"{ours:.1f} s, which is {ours / bare:.1f} times the bare compiler's {bare:.1f} s")


if __name__ == "__main__":
    main()
