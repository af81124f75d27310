"""OpenVINO's messages: which are refusals, and their short form."""

import re

from ..worker.driver import refusals

REFUSAL = refusals(
    r"No conversion rule found",
    r"(must|should|expected to) be (a )?(const|static)",
    r"only (const|static)",
)
# Each layer that passes an error on adds a line with its own place in the source.
WRAPPER = re.compile(
    r"(Exception from |Check '.*?' failed at )?src/(inference|frontends/common)/\S+\n"
    r"|FrontEnd API failed with \w+:\n|Model wasn't fully converted\. Failed operations.*\n"
)
NODE = re.compile(r"While validating (ONNX )?node '(?:<Node\()?(?:\w+::)?(\w+).*?:\n", re.DOTALL)


def brief(message: str) -> str:
    """With the point on the first line."""
    kind, _, text = message.partition(": ")
    text = NODE.sub(r"\2: ", WRAPPER.sub("", text))
    text = re.sub(r"(Exception from )?src/\S*/(\w+\.[ch]pp:\d+):\n", r"\2: ", text)
    text = re.sub(r"^-- ([\w.]+)-\d+ with a message:\n", r"\1: ", text, flags=re.MULTILINE)
    return f"{kind}: {text}"
