"""The lines that a campaign has run: by file, and of a change."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from tensorsmith.backends.probes.outline import MODULE, Outline, entry_probe, probes_in
from tensorsmith.coverage.change import SourceChange
from tensorsmith.wording import in_ranges


@dataclass(frozen=True)
class FileCoverage:
    """Of the lines on which a statement in a function starts."""

    file: str
    path: str
    lines: Mapping[int, bool]
    functions: Sequence[tuple[str, int, bool]]

    @classmethod
    def of(cls, file: str, path: str, outline: Outline, probes: Collection[int]) -> "FileCoverage":
        lines: dict[int, bool] = {}
        for probe, numbers in probes_in(file, outline):
            lines |= {number: lines.get(number) or probe in probes for number in numbers}
        functions = [
            (name, line, entry_probe(file, name) in probes)
            for name, line, _ in outline
            if name != MODULE
        ]
        return cls(file, path, dict(sorted(lines.items())), functions)

    @property
    def reached(self) -> int:
        return sum(self.lines.values())


def as_lcov(files: Iterable[FileCoverage]) -> Iterator[str]:
    """A probe does not count, so a line that ran is given as having run once."""
    for each in files:
        yield from ("TN:", f"SF:{each.path}")
        functions = [(name.replace(",", ";"), line, ran) for name, line, ran in each.functions]
        yield from (f"FN:{line},{name}" for name, line, _ in functions)
        yield from (f"FNDA:{ran:d},{name}" for name, _, ran in functions)
        yield from (f"FNF:{len(functions)}", f"FNH:{sum(ran for *_, ran in functions)}")
        yield from (f"DA:{line},{ran:d}" for line, ran in each.lines.items())
        yield from (f"LF:{len(each.lines)}", f"LH:{each.reached}", "end_of_record")


@dataclass
class ChangeCoverage:
    lines: dict[tuple[str, int], bool] = field(default_factory=dict)
    # Files without probes: the passes that each names, and whether a test had to do with it.
    stand_ins: dict[str, tuple[Sequence[str], bool]] = field(default_factory=dict)
    unseen: list[str] = field(default_factory=list)

    def add(self, change: SourceChange, probes: Collection[int]) -> None:
        self.unseen += [file for file in change.unseen if file not in self.unseen]
        for place in change.places:
            for line, its in place.lines.items():
                key, ran = (place.file, line), any(probe in probes for probe in its)
                self.lines[key] = self.lines.get(key) or ran
            if place.stand_in and not self.stand_ins.get(place.file, ((), False))[1]:
                self.stand_ins[place.file] = place.passes, place.stand_in in probes

    @property
    def reached(self) -> int:
        return sum(self.lines.values())

    @property
    def unreached(self) -> list[tuple[str, int]]:
        return sorted(key for key, ran in self.lines.items() if not ran)

    @property
    def was_tested(self) -> bool:
        """A stand-in counts only where no line can."""
        return any(self.lines.values() or (ran for _, ran in self.stand_ins.values()))

    def to_json(self) -> dict[str, object]:
        return {
            "lines": len(self.lines),
            "reached": self.reached,
            "unreached": [f"{file}:{line}" for file, line in self.unreached],
            "without_probes": [
                *(
                    {"file": f, "passes": p, "tested": ran}
                    for f, (p, ran) in self.stand_ins.items()
                ),
                *({"file": file, "passes": [], "tested": None} for file in self.unseen),
            ],
        }

    def in_words(self, most: int | None = None) -> list[str]:
        """A headline, and then at most so many lines on what did not run."""
        count = len(self.lines)
        headline = f"{self.reached:,} of {count:,} changed line{'s' * (count != 1)} ran"
        rest = [f"not run: {each}" for each in in_ranges(self.unreached)]
        for file, (passes, ran) in self.stand_ins.items():
            did = f"fired {' or '.join(passes)}" if passes else "had an operator that it names"
            rest.append(f"no probes in {file}: {'some' if ran else 'no'} test {did}")
        rest += [f"no probes in {file}" for file in self.unseen]
        if most is not None and len(rest) > most:
            rest[most - 1 :] = [f"and {len(rest) - most + 1:,} more, which `status` lists"]
        return [headline if count else "no changed line has a probe", *rest]
