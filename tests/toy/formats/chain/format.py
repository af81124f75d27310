from dataclasses import dataclass

import numpy as np

from tensorsmith.execute.format import Deferred, Format
from tensorsmith.graphgen.program import Operation, Program

MEANINGS = {"neg": np.negative, "abs": np.abs, "flip": np.flip, "double": lambda x: 2 * x}


@dataclass(frozen=True, eq=False)
class Chain(Program):
    words: tuple

    format = "chain"
    input_names, output_names = ("x",), ("y",)
    input_sets = ({"x": np.array([1, -2, 3])},)

    @property
    def serialized(self):
        return " ".join(self.words).encode()

    @property
    def operations(self):
        return [Operation(word, [str(at)], [str(at + 1)]) for at, word in enumerate(self.words)]

    def in_words(self):
        return " → ".join(self.words)

    def files(self):
        return {"chain.txt": self.serialized}

    def pack(self):
        return self.serialized, b""

    @classmethod
    def unpack(cls, program, inputs):
        return cls(tuple(program.decode().split()))

    def expected(self):
        x = self.input_sets[0]["x"]
        for word in self.words:
            x = MEANINGS[word](x)
        return x.tolist()


class ChainFormat(Format):
    program, suffixes, file_names = Chain, (), ("chain.txt",)
    judge, reducer = Deferred("parts:ChainJudge"), Deferred("parts:ChainReducer")
    repro, generator = Deferred("parts:ChainRepro"), Deferred("parts:ChainGenerator")

    def read(self, path, inputs, shapes):
        return Chain.unpack((path / "chain.txt").read_bytes(), b"")


FORMAT = ChainFormat()
