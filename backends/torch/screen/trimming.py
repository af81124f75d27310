"""Work that torch.compile can leave out, and still generate the same code."""

import gc
from collections.abc import Callable
from contextlib import ExitStack
from functools import cache, lru_cache
from typing import Any
from unittest.mock import patch

REMEMBERED = 1 << 14
YOUNG_OBJECTS = 200_000  # between collections; Python's own is 700


def install(stack: ExitStack) -> None:
    """Raises on a build that lacks one of these private names."""
    for name, replacement in _replacements().items():
        stack.enter_context(patch(name, replacement))
    install_for_dynamo(stack)


def install_for_dynamo(stack: ExitStack) -> None:
    import torch._dynamo

    # These only feed logs.
    stack.enter_context(patch("torch._dynamo.guards.profile_guard_manager", lambda *_: 0.0))
    stack.enter_context(patch("torch._dynamo.symbolic_convert.get_funcname", _nothing))
    stack.enter_context(torch._dynamo.config.patch(run_gc_after_compile=False))
    stack.callback(gc.set_threshold, *gc.get_threshold())
    gc.set_threshold(YOUNG_OBJECTS)


@cache
def _replacements() -> dict[str, Any]:
    import sympy
    from torch._inductor.dtype_propagation import DtypePropagationOpsHandler

    DtypePropagationOpsHandler()  # a singleton, whose tables are otherwise filled at every use
    return {
        "sympy.simplify": _skipping_linear(sympy.simplify),
        "torch._inductor.dtype_propagation.DtypePropagationOpsHandler.__init__": _nothing,
        "torch._dynamo.repro.after_aot.save_graph_repro": _nothing,  # it only feeds a log
    }


def _nothing(*_: object, **__: object) -> None:
    pass


def _skipping_linear(simplify: Callable[..., Any]) -> Callable[..., Any]:
    remembering = lru_cache(REMEMBERED)(simplify)

    def quick(expression: Any, *arguments: Any, **keywords: Any) -> Any:
        if arguments or keywords or not getattr(expression, "is_integer", False):
            return simplify(expression, *arguments, **keywords)
        return expression if _is_linear(expression) else remembering(expression)

    return quick


def _is_linear(index: Any) -> bool:
    """Whether it is a sum of multiples of variables, which is as simple as can be."""
    terms = index.args if index.is_Add else [index]
    return all(term.as_coeff_Mul()[1].is_Atom for term in terms)
