"""Read compilers' messages: a deliberate refusal, or an internal error?

Only the words tell. The types of the exceptions do not.
"""

import re


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


SAYS_UNSUPPORTED = (
    r"not (yet |currently |been )?(supported|implemented)(?! between instances)",
    r"unsupported(?! operand type| format string)",  # these are Python's own TypeErrors
    r"(?<!object )(does not|doesn't|do not|don't) (currently |yet )?support",
    r"support(s|ed)? only",
    r"only (currently )?supports?",
    r"\bonly\b.* supported",
)
ORT_REFUSAL = _any_of(
    *SAYS_UNSUPPORTED,
    r"NOT_IMPLEMENTED",
    r"is under development|official support",
    r"is not a registered function/op|No Op registered for",
    r"Pad should be smaller than kernel",
    r"lrn\.(h|cc):\d+ .* was false",  # an odd size, positive factors and four dimensions
    r"is only used for cast to float 8",
)
TVM_REFUSAL = _any_of(
    *SAYS_UNSUPPORTED,
    r"^(OpNotImplemented|NotImplementedError|OpAttributeUnImplemented)",
    r"must be a constant",
    r"cannot handle ShapeExpr inputs",
    r"requires (a )?(statically|known)",
    r"for Relax frontend",
    r"cannot be proven",
    r"only applies to float|to have (float|integer) dtype",
    r"to have known shape|Expect value to be constant int|is '[a-z]\w*', but size of",  # symbols
    r"Missing outputs during conversion",  # an optional output that the importer lacks
    r"Cannot broadcast symbolic dimension",
)

PARENTHESES = r"\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)"
ORT_SOURCE_LOCATION = re.compile(
    rf"\S*/(\w+\.(?:cc|cpp|h):\d+) [^(]*(?:{PARENTHESES}(?: const|::<lambda|>|\)|::[\w:~]+)*)+"
    r"(?: \[with .*?\](?= ))?"
)
TVM_OPERATOR = re.compile(r'ir\.Op\(span=.*?name="([\w.]+)".*?support_level=\d+\)')
NVCC_ERROR = re.compile(
    r"\nCompilation error:\n.*?\b(?:error|fatal)\s*(?:#[\w-]+)?: ([^\n]*)", re.DOTALL
)
CPP_ERROR = re.compile(r"C\+\+ compile error\n.*?: error: ([^\n]*)", re.DOTALL)
TORCH_ADVICE = re.compile(
    r"\n+(Set TORCHDYNAMO_VERBOSE|Set TORCH_LOGS|from user code:).*", re.DOTALL
)


def brief_ort(message: str) -> str:
    """Without the build folder and the C++ signature that come before the point."""
    return ORT_SOURCE_LOCATION.sub(r"\1", message)


def brief_tvm(message: str) -> str:
    """With each operator's name in place of its whole definition, and no CUDA source."""
    if complaint := NVCC_ERROR.search(message):
        return f"nvcc: {complaint[1]}"
    return TVM_OPERATOR.sub(r"\1", message)


def brief_torch(message: str) -> str:
    """For generated C++ that does not compile, the C++ compiler's first complaint leads."""
    if complaint := CPP_ERROR.search(message):
        message = f"{message[: complaint.start()]}C++ compile error: {complaint[1]}\n{message}"
    return TORCH_ADVICE.sub("", message)
