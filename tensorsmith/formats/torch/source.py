"""Python source on disk."""

import ast
import re
import warnings
from importlib.util import decode_source
from pathlib import Path

from tensorsmith.graphgen.disk import one_line, read_bytes, read_text
from tensorsmith.graphgen.errors import BadInput

SOURCE_BYTES = 16 << 20
ENCODING = r"\A((?:[ \t\f]*(?:#.*)?\r?\n)??[ \t\f]*#).*coding[:=][ \t]*[-\w.]+.*"  # PEP 263


def source_in(file: Path) -> str:
    """Source is kept as UTF-8, so a declaration of its encoding is followed and then removed."""
    data = read_bytes(file, SOURCE_BYTES)
    try:
        text = decode_source(data) if re.match(ENCODING.encode(), data) else read_text(file)
    except (SyntaxError, UnicodeError, LookupError) as error:
        raise BadInput(
            f"{file} is not in the encoding that it declares: {one_line(error)}"
        ) from None
    return re.sub(ENCODING, r"\1", text.removesuffix("\x1a"))


def parsed(source: str, file: Path) -> ast.Module:
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(source, file, "exec", dont_inherit=True)  # the parser alone misses some errors
            return ast.parse(source)
    except SyntaxError as error:
        raise BadInput(f"{file}, line {error.lineno}: syntax error: {error.msg}") from None
    except (RecursionError, MemoryError):
        raise BadInput(f"{file} is nested too deeply for Python to compile") from None
