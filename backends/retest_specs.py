"""The SPECs on which a bug is tried again, to learn what it does to the compiler's users."""

from collections.abc import Iterable
from functools import reduce

from tensorsmith.backends.compiler import compiler_of
from tensorsmith.backends.spec import Spec

# glibc then puts a guard byte after each block, and aborts if that has changed when it is freed.
HEAP_CHECKS = (("env.LD_PRELOAD", "libc_malloc_debug.so.0"), ("env.MALLOC_CHECK_", "3"))


def at_its_defaults(spec: Spec) -> Spec | None:
    """The same build and device, with nothing set. None if its driver has no `DEFAULTS`."""
    compiler = compiler_of(spec)
    if (defaults := compiler.driver.DEFAULTS) is None:
        return None
    chosen = {"disable", *compiler.options.keys, *(f"option.{n}" for n in spec.under("option."))}
    plain = compiler.options.stock(spec).without_keys(chosen - set(defaults.kept))
    reset = (pair for pair in defaults.reset if spec.get(pair[0]))
    return _with_keys(plain, (*defaults.keys, *reset)).at(defaults.level)


def with_heap_checks(spec: Spec) -> Spec | None:
    """It takes a second worker, so it is None unless a wrong shape can overrun a buffer.

    A build that preloads a sanitizer's runtime has better checks of its own.
    """
    is_worth_it = compiler_of(spec).driver.TRUSTS_SHAPES and not spec.get("env.LD_PRELOAD")
    return _with_keys(spec, HEAP_CHECKS) if is_worth_it else None


def _with_keys(spec: Spec, keys: Iterable[tuple[str, str]]) -> Spec:
    return reduce(lambda so_far, pair: so_far.with_key(*pair), keys, spec)
