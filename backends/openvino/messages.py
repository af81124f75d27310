"""OpenVINO's messages: which are refusals, and their short form."""

import re

from ..worker.driver import refusals

REFUSAL = refusals(
    r"No conversion rule found",
    r"(must|should|expected to) be (a )?(const|static)",
    r"only (const|static)",
    r"element type must be",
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


def brief(message: str) -> str:
    """With the point on the first line."""
    kind, _, text = message.partition(": ")
    text = NODE.sub(r"\2: ", WRAPPER.sub("", text))
    text = re.sub(r"(Exception from )?src/\S*/(\w+\.[ch]pp:\d+):\n", r"\2: ", text)
    return f"{kind}: {UNCONVERTED.sub('', text)}"
