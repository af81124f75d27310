from tensorsmith.formats.chain.format import MEANINGS, Chain

from tensorsmith.backends.outcome import Status
from tensorsmith.execute.judge import Judge
from tensorsmith.feedback.coverage import slots_of
from tensorsmith.feedback.generator import Generator, NewProgram
from tensorsmith.feedback.messages import Origin
from tensorsmith.oracles.verdict import Kind, Verdict
from tensorsmith.triage.reduce.search import Search
from tensorsmith.triage.repro.folder import Repro


class ChainJudge(Judge):
    def verdict(self, outcome, spec):
        if outcome.status is not Status.RAN:
            return Verdict(Kind.ERROR, outcome.message)
        actual, expected = outcome.outputs[0][0].tolist(), self.runs.program.expected()
        if actual == expected:
            return Verdict(Kind.OK)
        return Verdict(Kind.WRONG, f"y is {actual}, expected {expected}")


class ChainReducer(Search):
    """An edit is the places of the words that go."""

    def size_of(self, program):
        return program.node_count

    def remove_nodes(self, failing_output):
        self._remove_runs(lambda places: places)

    def simplify(self):
        """A word has no settings."""

    def without(self, places):
        return self._valid(places)

    def _edited(self, edit, draft):
        return Chain(tuple(word for at, word in enumerate(draft.words) if at not in edit))


class ChainRepro(Repro):
    def files(self, finding, result, trial):
        script = f"print('should be', {result.program.expected()})\n"
        return {**result.program.files(), "repro.py": script.encode()}


class ChainGenerator(Generator):
    @classmethod
    def checked(cls, options, spec, workers):
        return options

    def candidates(self, strategy, rng, index):
        words = tuple(rng.choices(list(MEANINGS), k=self.options.nodes))
        return [NewProgram(Chain(words), Origin(strategy), slots_of(words))]
