"""Having TVM's own parser read a module that we did not write."""

from contextlib import suppress
from dataclasses import replace

from tensorsmith.backends.outcome import Status
from tensorsmith.backends.runner.workers import Workers
from tensorsmith.backends.spec import Spec
from tensorsmith.backends.tvm.script import READ
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.graphgen.relax.printed import module_of
from tensorsmith.graphgen.relax.program import RelaxProgram
from tensorsmith.graphgen.relax.syntax import InvalidRelax, NoMeaning

LONGEST_REASON = 400
NO_CONSTANTS = (
    "the module was printed without its constants. Print it with `script(show_meta=True)`, "
    "or have `tensorsmith record` keep it"
)


def as_read(program: RelaxProgram, workers: Workers, spec: Spec) -> RelaxProgram:
    """The same source with its tree, if one can hold it. Raises BadInput with TVM's reason."""
    if program.tree or program.is_own:
        return program
    outcome = workers.query(READ, program, spec)
    if outcome.status is not Status.RAN:
        reason = " ".join(outcome.message.split())[:LONGEST_REASON] or outcome.status
        if "metadata" in reason and "# Metadata omitted" in program.source:
            raise BadInput(NO_CONSTANTS)
        raise BadInput(f"TVM does not accept the module: {reason}")
    with suppress(NoMeaning):
        program = replace(program, tree=module_of(outcome.report["text"], outcome.outputs[0]))
        try:
            program.frames  # noqa: B018
        except InvalidRelax as error:
            raise BadInput(f"the module cannot be judged: {error}") from None
    return program
