"""IREE's messages: which are refusals, and their short form."""

import re

from ..worker.driver import Refusals

REFUSAL = Refusals(
    r"failed to legalize operation 'torch\.",  # no pattern takes this form of the operator
    r"unimplemented",
    r"Unknown ONNX tensor element type|Unhandled (ONNX|type)|Unsupported ONNX",
)
# Refusals where float64 is kept: its library of mathematical functions is for float32 alone.
NO_FUNCTION = re.compile(r"undefined symbol|failed to legalize operation 'math\.")
DIAGNOSTIC = re.compile(
    r"(?:error|ERROR): (.*)|(Assertion .* failed)|(undefined symbol.*)"
    r"|(Unknown command line argument '.*?')"
)


def brief(message: str) -> str:
    """The compiler's first diagnostic, or else the signal that it died of, with where."""
    if not message.startswith("CompilerToolError"):
        return message
    rest = message.partition("Diagnostics:")[2]
    if found := DIAGNOSTIC.search(rest):
        return f"CompilerToolError: {next(filter(None, found.groups()))}"
    code = re.search(r"Error code: (-?\d+)", message)
    frames = re.findall(r"^ *#?\d+ .*?(mlir::[\w:]+)", rest, re.MULTILINE)
    where = f" in {frames[0]}" if frames else ""
    return f"CompilerToolError: iree-compile ends with status {code and code[1]}{where}"
