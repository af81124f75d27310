"""Room on Python's own stack, for compilers that recurse deeply."""

from collections.abc import Callable


def with_roomy_stack(function: Callable[[], object]) -> None:
    """Call `function`.

    CPython keeps frames in chunks of 16 kB, and maps and unmaps one at every call that crosses a
    chunk's end, which is a tenth of torch.compile's time. A huge frame gets a chunk of twice its
    size, and later frames use the rest.
    """
    function()


with_roomy_stack.__code__ = with_roomy_stack.__code__.replace(co_stacksize=1 << 17)
