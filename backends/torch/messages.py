"""Reading torch's errors."""

import re
import traceback

from ..worker.driver import Refusals

UNCOMPILED = "dynamo ran the program without compiling it"
REFUSAL_TYPES = {"Unsupported", "UserError", "FailOnRecompileLimitHit"}
REFUSAL_WORDS = Refusals(r"does not yet handle", r"this is banned")
OWN_OPERATOR = re.compile(r"\b(aten|prims)(::|\.)\w")
OPERATORS_CODE = re.compile(r"/torch/(_decomp|_refs|_prims|_meta_registrations|_inductor)")
CPP_ERROR = re.compile(r"C\+\+ compile error\n.*?: error: ([^\n]*)", re.DOTALL)
ADVICE = re.compile(r"\n+(Set TORCHDYNAMO_VERBOSE|Set TORCH_LOGS|from user code:).*", re.DOTALL)
# Each of these is raised for another error, and its own first line is always the same.
WRAPPERS = {"BackendCompilerFailed", "InductorError", "LoweringException", "TorchRuntimeError"}
WRAPPERS |= {"InternalTorchDynamoError", "SubgraphLoweringException"}
FX_NODE = re.compile(r":?\s*While executing %?\w+ :.*", re.DOTALL)
FAKE_TENSOR = re.compile(r"FakeTensor\(\.\.\., .*")
FX_FAILURE = re.compile(
    r"\w+ when making fake tensor call|(raised exception \w+\(.)?Dynamo failed to run FX node"
)


def unwrapped(error: BaseException) -> BaseException:
    """The innermost error of a chain of wrappers."""
    while type(error).__name__ in WRAPPERS or FX_FAILURE.match(str(error)):
        inner = getattr(error, "inner_exception", None) or error.__cause__ or error.__context__
        if inner is None:
            break
        error = inner
    return error


def without_the_graph(message: str) -> str:
    """FX adds the failing node to a message, with names and arguments that any edit changes."""
    return FAKE_TENSOR.sub("a fake tensor", FX_NODE.sub("", message))


def is_refusal(error: BaseException) -> bool:
    """Only what the user wrote can be refused, and never an operator of torch's that eager runs.

    Inductor can fall back on eager's kernel for any operator, so it has no right to refuse at all.
    """
    cause = getattr(error, "inner_exception", error)
    if any(kind.__name__ in REFUSAL_TYPES for kind in type(cause).__mro__):
        return True
    if "CUDA_HOME environment variable is not set" in str(cause):  # the machine has no toolkit
        return True
    is_aot_autograd, words = type(error).__name__ == "BackendCompilerFailed", str(cause)
    words = without_the_graph(words).partition("\n")[0]
    files = [frame.f_code.co_filename for frame, _ in traceback.walk_tb(cause.__traceback__)]
    is_about_an_operator = OWN_OPERATOR.search(words) or any(map(OPERATORS_CODE.search, files[-1:]))
    return is_aot_autograd and REFUSAL_WORDS.match(words) and not is_about_an_operator


def brief(message: str) -> str:
    """For generated C++ that does not compile, the C++ compiler's first complaint leads."""
    if complaint := CPP_ERROR.search(message):
        message = f"{message[: complaint.start()]}C++ compile error: {complaint[1]}\n{message}"
    return ADVICE.sub("", message)
