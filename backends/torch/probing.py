"""Dynamo traces and copies the bytecode of functions that have probes, and must not see those."""

import dis
from collections.abc import Iterator
from typing import Any

from ..probes.instrumenting import FLAGS

NOP = dis.opmap["NOP"]


class _Number(int):
    """Of a probe, as the argument of the NOP that stands for it."""


def hide_probes_from_dynamo() -> None:
    """A probe becomes a NOP, and tracing that NOP sets it."""
    read = dis.get_instructions

    def get_instructions(code: Any, **options: Any) -> Iterator[dis.Instruction]:
        found = list(read(code, **options))
        places = [at for at, each in enumerate(found) if each.opname != "EXTENDED_ARG"]
        fours = list(zip(*(places[n:] for n in range(4)), strict=False))
        for value, flags, number, store in reversed(fours):
            if found[flags].argval == FLAGS and found[store].opname == "STORE_SUBSCR":
                offsets = range(found[value].offset, found[store + 1].offset, 2)
                found[value : store + 1] = _nops(found[value], offsets, found[number].argval)
        return iter(found)

    dis.get_instructions = get_instructions  # type: ignore[assignment]
    _set_them_when_traced()


def _nops(first: dis.Instruction, offsets: range, number: int) -> list[dis.Instruction]:
    """They take up as many bytes, since jumps and handlers go by offsets."""
    nop = first._replace(opname="NOP", opcode=NOP, arg=None, argval=None, argrepr="")
    rest = [nop._replace(offset=offset, starts_line=None) for offset in offsets[1:]]
    return [nop._replace(argval=_Number(number)), *rest]


def _set_them_when_traced() -> None:
    import torch._dynamo.symbolic_convert as tracing

    def nop(translator: Any, instruction: Any) -> None:
        if type(instruction.argval) is _Number and FLAGS in translator.f_globals:
            translator.f_globals[FLAGS][instruction.argval] = 1

    for kind in vars(tracing).values():
        if isinstance(kind, type) and issubclass(kind, tracing.InstructionTranslatorBase):
            vars(kind)["dispatch_table"][NOP] = nop
