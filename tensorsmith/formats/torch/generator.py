"""A campaign's torch programs, which a worker of torch itself writes."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from random import Random
from typing import Any

from tensorsmith.backends.outcome import Outcome, Status
from tensorsmith.backends.runner.workers import Workers
from tensorsmith.backends.spec import BUILD_KEYS, Spec
from tensorsmith.backends.torch.settings import DYNAMO
from tensorsmith.execute.symptom import gist
from tensorsmith.feedback.coverage import Coverage, slots_of
from tensorsmith.feedback.generator import LONGEST_STORY, MUTATING, Generator, NewProgram
from tensorsmith.feedback.levels import CheapLevel
from tensorsmith.feedback.messages import Draw, Entry, Origin, Strategy
from tensorsmith.formats.torch.program import TorchProgram
from tensorsmith.graphgen import faults
from tensorsmith.graphgen.clues import Clues
from tensorsmith.graphgen.errors import BadInput
from tensorsmith.graphgen.options import DTYPE_ALIASES, GraphOptions
from tensorsmith.graphgen.torch import DYNAMO_FOLDER, WORKER_VARIABLE
from tensorsmith.graphgen.torch.python import GRAMMAR

MOST_NODES = 200  # each statement that is taken back runs the earlier ones again
CANDIDATE_COST = 5  # in graphs, which is what the advice counts
MOST_SEEDS = 4  # for one program, if eager crashes on what they try
MOST_FOR_A_GPU = 10  # programs in a row that run on the CPU, and not there
MOST_ROUNDS = 10  # of direct checks for one program, which then cost as much as its test
AIMED_ROUNDS = 2
DIRECTLY_CHECKED = re.compile(r"decomp|_refs/|_prims/|_meta_registrations|fake_impls")
LEVELS = {DYNAMO_FOLDER: DYNAMO, "/_functorch/": "aot_eager"}  # by the folder that they run
CHEAP_SHARE = 0.85  # the rest show what only a later stage would stumble on
PYTHON_SHARE = 0.9  # of the torch programs of a campaign at the level `dynamo`
FAVOUR = 10.0  # on the weight of a production that has a wanted word
FOR_AOT_AUTOGRAD = {"memory": 4, "transforms": 4, "control": 4, "patterns": 0}  # by theme
NO_SURVIVOR = "eager does not survive the generation of a program"
NOTHING = TorchProgram("")
Json = Mapping[str, Any]


class TorchGenerator(Generator):
    share = 6  # an ONNX graph reaches a sixth of inductor's operators, and takes longer
    has_a_worker = checks_directly = True
    strategy_factors = {  # noqa: RUF012
        Strategy.RANDOM: 4,
        Strategy.NEAR_MISS: 0.3,
        Strategy.PATTERN: 0.5,
        Strategy.MUTANT: 0.7,
        Strategy.SEED: 1.5,
    }

    cheap_levels = {DYNAMO: CheapLevel(0.4, 0.2), "aot_eager": CheapLevel(0.08, 0.5)}  # noqa: RUF012

    @classmethod
    def checked(cls, options: GraphOptions, spec: Spec, workers: Workers) -> GraphOptions:
        flags = {"--opset": options.opset, "--undefined": options.undefined}
        for flag, is_given in flags.items():
            if is_given:
                raise BadInput(f"{flag} is not for torch programs")
        if options.nodes > MOST_NODES:
            raise BadInput(f"--nodes is {options.nodes}; for torch programs, {MOST_NODES} at most")
        options = replace(
            options,
            ops=tuple(sorted(set(options.ops))),
            dtypes=_dtype_names(options.dtypes),
            excluded_dtypes=_dtype_names(options.excluded_dtypes),
        )
        # Only the build knows its operators, and whether they have those dtypes.
        _generate(workers, spec, "", {**_names(options), "nodes": 1})
        return options

    def candidates(self, strategy: str, rng: Random, index: int) -> list[NewProgram]:
        if strategy == Strategy.DIRECT and self.spec.level != DYNAMO:  # which decomposes nothing
            return [self._lead(index) or self._new(strategy, f"{self.seed}/{index}")]
        is_plain = self.options == GraphOptions() and not (self.exact_nodes or self.focus)
        is_free = is_plain and strategy not in (Strategy.SEED, Strategy.SURROUNDED)
        if self.spec.level == DYNAMO and is_free and rng.random() < PYTHON_SHARE:
            return [self._about_python(f"{self.seed}/{index}", Strategy.RANDOM)]
        count = math.ceil(self.advice.candidates / CANDIDATE_COST)
        seeds = (f"{self.seed}/{index}/{number}" for number in range(count))
        if strategy not in MUTATING:
            return [self._new(strategy, seed) for seed in seeds]
        parents = self.parents(strategy, TorchProgram.format)
        mutants = (self._mutant(strategy, rng.choice(parents), seed) for seed in seeds if parents)
        return [*filter(None, mutants)] or self.candidates(Strategy.RANDOM, rng, index)

    def for_level(self, level: str, rng: Random, index: int) -> NewProgram:
        if level == DYNAMO:
            return self._about_python(f"{self.seed}/{index}", Strategy.RANDOM)
        return self._new(Strategy.RANDOM, f"{self.seed}/{index}", factors=FOR_AOT_AUTOGRAD)

    def approaches(self, clues: Clues) -> dict[str, float]:
        options = {**self._options(Strategy.CHANGE), "clues": clues}
        outcome = _ask(self.workers, self._writer, "approaches", NOTHING, "", options)
        if outcome.status is not Status.RAN:
            faults.note(f"while reading a change's clues\n{outcome.message}\n{outcome.detail}")
        return dict(outcome.report)

    def aimed(self, approach: str, clues: Clues, rng: Random, index: int) -> NewProgram | None:
        seed, (kind, _, name) = f"{self.seed}/{index}", approach.partition(" ")
        if kind == GRAMMAR:
            new = self._about_python(seed, Strategy.CHANGE, _favoured(clues), name)
            return replace(new, draw=Draw(DYNAMO, seed))
        is_an_operator = kind in ("operator", "gradient") and DIRECTLY_CHECKED.search(clues.file)
        if is_an_operator and (lead := self._lead(index, AIMED_ROUNDS, ops=[name])):
            return replace(lead, origin=Origin(Strategy.CHANGE))
        new = self._new(Strategy.CHANGE, seed, approach=approach, clues=clues)
        return replace(new, origin=Origin(Strategy.CHANGE), draw=_draw(clues, rng, seed))

    def nudged(self, parent: Entry, clues: Clues, rng: Random, index: int) -> NewProgram | None:
        seed, program = f"{self.seed}/{index}", TorchProgram.unpack(*parent[:2])
        if not program.is_about_python:
            mutant = self._mutant(Strategy.CHANGE, parent, seed, clues=clues)
            return mutant and replace(mutant, draw=_draw(clues, rng, seed))
        if rng.random() < 0.5:  # another of the same constructs
            favoured = {each.op: FAVOUR for each in program.operations} | _favoured(clues)
            new = self._about_python(seed, Strategy.CHANGE, favoured)
        else:
            outcome = self.workers.query(
                "nudge", program, _on_the_cpu(self._writer), seed=seed, clues=clues
            )
            if outcome.status is not Status.RAN:
                return None
            if self._failure_on_the_gpu(program := TorchProgram(outcome.report["source"])):
                return None
            new = NewProgram(program, Origin(Strategy.CHANGE), slots_of([]), is_a_parent=False)
        return replace(new, draw=_draw(clues, rng, seed))

    def parents(self, strategy: str, format: str) -> list[Entry]:
        """The edits of tensors would spoil a program about Python."""
        entries = super().parents(strategy, format)
        return [each for each in entries if not TorchProgram.unpack(*each[:2]).is_about_python]

    def _about_python(
        self, seed: str, strategy: str, favoured: Json | None = None, subject: str = ""
    ) -> NewProgram:
        def write(seed: str) -> Json:
            details = {"seed": seed, "favoured": favoured or {}, "subject": subject}
            with self.workers.hurried():
                answer = self.workers.query("python", NOTHING, _on_the_cpu(self._writer), **details)
            if answer.status is not Status.RAN:
                raise BadInput(f"{NO_SURVIVOR}: {answer.message}")
            return answer.report

        made = self._that_runs(write, seed)
        origin, slots = Origin(strategy, made["subject"]), slots_of(made["features"])
        return NewProgram(TorchProgram(made["source"]), origin, slots, is_a_parent=False)

    def _new(self, strategy: str, seed: str, **more: object) -> NewProgram:
        options = {**self._options(strategy), **more}
        made = self._that_runs(
            partial(_generate, self.workers, self._writer, options=options), seed
        )
        origin = Origin(strategy, made["subject"])
        return NewProgram(TorchProgram(made["source"]), origin, slots_of(made["features"]))

    def _that_runs(self, write: Callable[[str], Json], seed: str) -> Json:
        for again in range(MOST_FOR_A_GPU):
            made = write(seed + "+" * again)
            if not (failure := self._failure_on_the_gpu(TorchProgram(made["source"]))):
                return made
        raise BadInput(f"eager on the GPU runs none of {MOST_FOR_A_GPU} programs: {failure}")

    def _failure_on_the_gpu(self, program: TorchProgram) -> str:
        """Programs are written on the CPU. A GPU lacks some kernels, and autocasts otherwise."""
        if self.spec.gpu is None:
            return ""
        outcome = self.workers.run(program, self.spec.at("eager"))
        return "" if outcome.status is Status.RAN else gist(outcome.message) or outcome.status

    def _lead(self, index: int, rounds: int = MOST_ROUNDS, **more: object) -> NewProgram | None:
        """A program for a disagreement with eager that the campaign has not yet tested."""
        tested = Coverage(self.advice.coverage).counts
        options = {**self._options(Strategy.DIRECT), **more}
        for number in range(rounds):
            seed = f"{self.seed}/{index}/{number}"
            with self.workers.hurried():
                outcome = _ask(self.workers, self.spec, "direct", NOTHING, seed, options)
            leads = outcome.report if outcome.status is Status.RAN else {}  # eager may crash
            for words, source in leads.items():
                program, slots = TorchProgram(source), slots_of([f"direct {words}"])
                if not (tested[slots].any() or self._failure_on_the_gpu(program)):
                    origin, draw = Origin(Strategy.DIRECT), Draw("inductor", seed)
                    return NewProgram(program, origin, slots, draw=draw)
        return None

    def _mutant(self, strategy: str, entry: Entry, seed: str, **more: object) -> NewProgram | None:
        parent, options = TorchProgram.unpack(*entry[:2]), {**self._options(strategy), **more}
        with self.workers.hurried():  # an edit can make a loop endless
            outcome = _ask(self.workers, self._writer, "mutate", parent, seed, options)
        if outcome.status is not Status.RAN:
            return None
        mutant = replace(parent, source=outcome.report["source"])
        if self.exact_nodes and mutant.node_count > max(self.options.nodes, parent.node_count):
            return None
        if self._failure_on_the_gpu(mutant):
            return None
        story = (*entry.story, *outcome.report["story"])[-LONGEST_STORY:]
        return NewProgram(mutant, Origin(strategy), slots_of(outcome.report["features"]), story)

    @property
    def _writer(self) -> Spec:
        return self.writer(self.spec, self.baseline)

    def _options(self, strategy: str) -> Json:
        return {
            "nodes": self.options.nodes if self.exact_nodes else None,
            **_names(self.options),
            "special": self.options.special,
            "large": self.options.timed,
            "strategy": strategy,
            "factors": self.advice.patterns,
            "focus": self.focus,
            "patterns": [(each.name, each.sketch) for each in self.sketches(TorchProgram.format)],
        }


def _favoured(clues: Clues) -> dict[str, float]:
    words = {**clues.titles, **{f"__{x}__": its for x, its in clues.titles.items()}, **clues.words}
    return {word: 1 + 4 * FAVOUR * weight**2 for word, weight in words.items()}


def _draw(clues: Clues, rng: Random, seed: str) -> Draw | None:
    """The cheapest level that runs the changed file, for most programs."""
    level = next((its for folder, its in LEVELS.items() if folder in clues.file), None)
    return Draw(level, seed) if level and rng.random() < CHEAP_SHARE else None


def _dtype_names(asked: Sequence[str]) -> tuple[str, ...]:
    names = (name.lower().removeprefix("torch.") for name in asked)
    return tuple(sorted({DTYPE_ALIASES.get(name, name) for name in names}))


def _names(options: GraphOptions) -> Json:
    keys = ("ops", "dtypes", "excluded_ops", "excluded_dtypes")
    return {key: getattr(options, key) for key in keys}


def _generate(workers: Workers, spec: Spec, seed: str, options: Json) -> Json:
    """A crash may be the doing of an earlier program, so each seed gets a second try."""
    for attempt in range(2 * MOST_SEEDS):
        outcome = _ask(workers, spec, "generate", NOTHING, f"{seed}/{attempt // 2}", options)
        if outcome.status is Status.RAN:
            return outcome.report
        if outcome.status is Status.REFUSED:
            raise BadInput(outcome.message)
    raise BadInput(f"{NO_SURVIVOR}: {outcome.message}")


def _on_the_cpu(spec: Spec) -> Spec:
    build = tuple(pair for pair in spec.keys if pair[0] in BUILD_KEYS or pair[0].startswith("env."))
    return Spec(spec.name, "eager", build)


def _ask(
    workers: Workers, spec: Spec, question: str, program: TorchProgram, seed: str, options: Json
) -> Outcome:
    """The generator's worker has the build of `spec`, on the CPU."""
    worker = _on_the_cpu(spec).with_key(f"env.{WORKER_VARIABLE}", "1")
    return workers.query(question, program, worker, seed=seed, options=options)
