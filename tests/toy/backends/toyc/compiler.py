from tensorsmith.backends.toyc.driver import ToyDriver
from tensorsmith.formats.chain.format import Chain

from tensorsmith.backends.compiler import Compiler


class Toy(Compiler):
    driver, formats, is_quick = ToyDriver, ("chain",), True

    def trivial_programs(self):
        return {"neg": Chain(("neg",))}


COMPILER = Toy()
