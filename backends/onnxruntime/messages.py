"""ONNX Runtime's messages: which are refusals, and their short form."""

import re

from ..worker.driver import Refusals

REFUSAL = Refusals(
    r"NOT_IMPLEMENTED",
    r"is under development|official support",
    r"is not a registered function/op|No Op registered for",
    r"Provider type for \w+ node with name .* is not set",  # no provider has a kernel for it
    # It has no kernel for the dtype, and ONNX's own function body does not take it either.
    r"of input parameter \(_inlfunc_\w+\) of operator \(\w+\) in node \(\) is invalid",
    r"\(bfloat16\)' of input parameter \(\S+\) of operator \(Where\) in node \(\) is invalid",
    r"Unrecognized attribute: \w+ for operator",  # ONNX has added it since this release
    r"matmul_nbits\.cc:\d+ .*nbits_ == 8 was false",  # two bits, on float16
    r"Pad should be smaller than kernel",
    r"lrn\.(h|cc):\d+ .* was false",  # an odd size, positive factors and four dimensions
    r"Failed to construct locale",  # the machine lacks StringNormalizer's
    r"is only used for cast to float 8",
    r"MemberShip values is only implemented for integers",
    # It has no TreeEnsemble for float16, and widens the operand alone.
    r"'nodes_splits' must have same type as input. Input type is 1 and attribute type is 10",
)
PARENTHESES = r"\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)"
SOURCE_LOCATION = re.compile(
    rf"\S*/(\w+\.(?:cc|cpp|h):\d+) [^(]*(?:{PARENTHESES}(?: const|::<lambda|>|\)|::[\w:~]+)*)+"
    r"(?: \[with .*?\](?= ))?"
)
FILE = re.compile(r"Load model from (?!\S*optimised\.onnx).*? failed:")


def brief(message: str) -> str:
    """Without the file, the build folder and the C++ signature that come before the point."""
    return SOURCE_LOCATION.sub(r"\1", FILE.sub("", message))
