"""Reading torch's errors."""

import re

from ..worker.driver import refusals

REFUSAL_TYPES = {"Unsupported", "UserError", "FailOnRecompileLimitHit"}
REFUSAL_WORDS = refusals(r"does not yet handle")
CPP_ERROR = re.compile(r"C\+\+ compile error\n.*?: error: ([^\n]*)", re.DOTALL)
ADVICE = re.compile(r"\n+(Set TORCHDYNAMO_VERBOSE|Set TORCH_LOGS|from user code:).*", re.DOTALL)


def is_refusal(error: BaseException) -> bool:
    """Inductor can fall back on eager's kernel for any operator, so it has no right to refuse."""
    cause = getattr(error, "inner_exception", error)
    if any(kind.__name__ in REFUSAL_TYPES for kind in type(cause).__mro__):
        return True
    is_aot_autograd = type(error).__name__ == "BackendCompilerFailed"
    return is_aot_autograd and bool(REFUSAL_WORDS.search(str(cause).partition("\n")[0]))


def brief(message: str) -> str:
    """For generated C++ that does not compile, the C++ compiler's first complaint leads."""
    if complaint := CPP_ERROR.search(message):
        message = f"{message[: complaint.start()]}C++ compile error: {complaint[1]}\n{message}"
    return ADVICE.sub("", message)
