"""OpenVINO's messages: which are refusals, and their short form."""

import re

from ..worker.driver import Refusals

REFUSAL = Refusals(
    r"No conversion rule found",
    r"(must|should|expected to) (be|have) (a )?(const|static)",
    r"only (const|static)",
    r"cannot operate with dynamic|has to be known|Normalized axis of \w+ is unknown",
    r"element type must be",
    r"Unknown activation function|Bad format for f8 conversion",
    r"`fmod` attribute must be set",  # it lacks the form that opset 28 added
    r"Col2Im '\w+' attribute must have size \[2\]",  # its Col2Im is for two axes only
    r"output_size must be a 1D input of shape \[2\]",
)
# Each layer that passes an error on adds a line with its own place in the source.
WRAPPER = re.compile(
    r"(Exception from |Check '.*?' failed at )?src/(inference|frontends/common)/\S+\n"
    r"|FrontEnd API failed with \w+:\n|Model wasn't fully converted\. Failed operations.*\n"
)
UNCONVERTED = re.compile(
    r"Check 'false' failed at unconverted_ops_report.*?with a message:\s*", re.DOTALL
)
NODE = re.compile(r"While validating (ONNX )?node '(?:<Node\()?(?:\w+::)?(\w+).*?:\n", re.DOTALL)
# A transformation that throws first lists the node that it matched, with all its operands.
MATCHED = re.compile(r"graph_rewrite\.cpp:\d+: \[(\w+)\] END: node: .*? CALLBACK HAS THROWN: ")


def brief(message: str) -> str:
    """With the point on the first line."""
    kind, _, text = message.partition(": ")
    text = NODE.sub(r"\2: ", WRAPPER.sub("", text))
    text = re.sub(r"(Exception from )?src/\S*/(\w+\.[ch]pp:\d+):\n", r"\2: ", text)
    text = MATCHED.sub(r"\1: ", text)
    return f"{kind}: {UNCONVERTED.sub('', text)}"
