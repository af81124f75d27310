"""TVM's messages: which are refusals, and their short form."""

import re

from ..worker.driver import Refusals

REFUSAL = Refusals(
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
# Of an operator that has no legalisation. It is a bug only if TVM's own importer emitted it.
UNLOWERED = "CodeGenVM cannot emit this Relax operator directly"
OPERATOR = re.compile(r'ir\.Op\(span=.*?name="([\w.]+)".*?support_level=\d+\)')
NVCC_ERROR = re.compile(
    r"\nCompilation error:\n.*?\b(?:error|fatal)\s*(?:#[\w-]+)?: ([^\n]*)", re.DOTALL
)


def brief(message: str) -> str:
    """With each operator's name in place of its whole definition, and no CUDA source."""
    if complaint := NVCC_ERROR.search(message):
        return f"nvcc: {complaint[1]}"
    return OPERATOR.sub(r"\1", message).replace("DiagnosticError: error:", "DiagnosticError:")
