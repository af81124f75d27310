"""The short form of torch's messages."""

import re

CPP_ERROR = re.compile(r"C\+\+ compile error\n.*?: error: ([^\n]*)", re.DOTALL)
ADVICE = re.compile(r"\n+(Set TORCHDYNAMO_VERBOSE|Set TORCH_LOGS|from user code:).*", re.DOTALL)


def brief(message: str) -> str:
    """For generated C++ that does not compile, the C++ compiler's first complaint leads."""
    if complaint := CPP_ERROR.search(message):
        message = f"{message[: complaint.start()]}C++ compile error: {complaint[1]}\n{message}"
    return ADVICE.sub("", message)
