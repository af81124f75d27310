"""Edits that make a Relax program smaller. The reference says which of them leave it valid."""

import ast
import re
from collections.abc import Callable, Collection, Iterator
from copy import deepcopy
from functools import partial

from tensorsmith.graphgen.relax.editing import without_unused
from tensorsmith.graphgen.relax.gaps import Gap
from tensorsmith.graphgen.relax.printed import module_of
from tensorsmith.graphgen.relax.program import RelaxProgram, operator_of
from tensorsmith.graphgen.relax.sizes import SizeNames, Symbolic, size_of
from tensorsmith.graphgen.relax.syntax import (
    Binding,
    expression,
    leaves,
    names_in,
    substituted,
)
from tensorsmith.graphgen.relax.tracing import RelaxTensor, Shape, require
from tensorsmith.graphgen.relax.writing import module_text
from tensorsmith.triage.reduce.search import NodeEdit
from tensorsmith.wording import keyword_in_words

Edit = Callable[["ModuleEditor"], None]


def returned(program: RelaxProgram) -> list[str]:
    return [ast.unparse(leaf) for leaf in leaves(program.module.main.result)]


class ModuleEditor:
    """A copy of a program, which knows what the variables of main held."""

    def __init__(
        self, program: RelaxProgram, observed: Callable[[str], list[RelaxTensor]] = lambda _: []
    ) -> None:
        self.observed = observed  # the values of a variable that the reference cannot compute
        self.module, self.frames = deepcopy(program.module), program.frames
        self.inputs = [dict(its) for its in program.input_sets]
        self.outputs = returned(program)

    def finish(self) -> RelaxProgram:
        return RelaxProgram.of(without_unused(self.module), self.inputs)

    def can_return(self, name: str) -> bool:
        is_bound = any(binding.name == name for binding in self.module.main.bindings)
        return is_bound and isinstance(self.frames[0].scope.get(name), RelaxTensor | Shape | Gap)

    def give(self, *outputs: str) -> None:
        require(outputs)
        self.module.main.result = expression(", ".join(dict.fromkeys(outputs)))

    def remove(self, names: Collection[str]) -> None:
        """What read them reads a parameter instead, and what only they read is returned."""
        main, symbols = self.module.main, SizeNames()
        for name, value in self.frames[0].scope.items():
            size = size_of([f.scope[name] for f in self.frames]) if type(value) is int else 0
            if isinstance(size, Symbolic):
                symbols.names.setdefault(size, name)
        read = [x for each in main.bindings if each.name in names for x in names_in(each.value)]
        main.bindings = [binding for binding in main.bindings if binding.name not in names]
        self.give(*(x for x in self.outputs if x not in names), "()")
        used = main.read_from()
        freed = (x for x in read if x not in used and self.can_return(x))
        self.give(*(x for x in self.outputs if x not in names), *freed)
        for name in (name for name in names if name in used):
            values = [frame.scope[name] for frame in self.frames]
            if isinstance(values[0], Gap):
                values = self.observed(name)
            require(values and isinstance(values[0], RelaxTensor))
            main.parameters[name] = expression(symbols.annotation(values))
            for inputs, value in zip(self.inputs, values, strict=True):
                inputs[name] = value.array

    def state_types(self) -> None:
        """Returns each static tensor by way of a match_cast."""
        main, outputs = self.module.main, []
        for name in names_in(main.result):
            values = [frame.scope[name] for frame in self.frames]
            is_tensor, symbols = isinstance(values[0], RelaxTensor), SizeNames()
            if is_tensor and (stated := symbols.annotation(values)) and not symbols.names:
                cast = expression(f"R.match_cast({name}, {stated})")
                main.bindings.append(Binding(name := f"{name}_cast", cast))
            outputs.append(name)
        self.give(*outputs)

    def feed(self, name: str) -> None:
        """Makes a variable a parameter, and drops what only led to it."""
        self.remove([name])
        self.give(*(x for x in self.outputs if x != name))

    def bypass(self, function: str, place: int, operand: str) -> None:
        own = self.module.functions[function]
        values = {own.bindings.pop(place).name: expression(operand)}
        own.bindings = [
            each._replace(value=substituted(each.value, values)) for each in own.bindings
        ]
        own.result = substituted(own.result, values)

    def inline(self, place: int) -> None:
        """The generator gives a function's variables the names that they would have in main."""
        main = self.module.main
        name, call, block = main.bindings[place]
        assert isinstance(call, ast.Call)
        require(callee := self.module.functions.get(ast.unparse(call.func).removeprefix("Module.")))
        assert callee
        given = dict(zip(callee.parameters, call.args, strict=False))
        body = [Binding(x, substituted(value, given), block) for x, value, _ in callee.bindings]
        body += [Binding(name, substituted(callee.result, given), block)]
        body = [each for each in body if ast.unparse(each.value) != each.name]
        has_branch = any(isinstance(each.value, ast.IfExp) for each in body)
        made = {each.name for each in body}
        later = [each for each in main.bindings[place + 1 :] if each.name not in made]
        main.bindings[place:] = [*(x._replace(block=0) if has_branch else x for x in body), *later]

    def keep_input_set(self, number: int) -> None:
        self.inputs = [self.inputs[number]]

    def rewrite(self, change: Callable[[str], str]) -> None:
        require(not self.module.constants or "metadata[" not in module_text(self.module))
        self.module = module_of(change(module_text(self.module)), ())

    def drop_attributes(self) -> None:
        self.module.attributes = []
        for function in self.module.functions.values():
            function.attributes = []

    def fix_sizes(self) -> None:
        require(len(self.inputs) == 1)
        scope = self.frames[0].scope
        sizes = {name: expression(str(x)) for name, x in scope.items() if type(x) is int}
        main = self.module.main
        main.bindings = [x._replace(value=substituted(x.value, sizes)) for x in main.bindings]
        main.parameters = {
            x: expression(SizeNames().annotation([scope[x]])) for x in main.parameters
        }

    def drop_keyword(self, variable: str, name: str) -> None:
        for bound, call, _ in self.module.main.bindings:
            if bound == variable and isinstance(call, ast.Call):
                call.keywords = [keyword for keyword in call.keywords if keyword.arg != name]

    def set_block(self, block: int) -> None:
        main = self.module.main
        require(not (block and any(isinstance(x.value, ast.IfExp) for x in main.bindings)))
        main.bindings = [binding._replace(block=block) for binding in main.bindings]

    def convert(self, dtype: str, new: str = "float32") -> None:
        self.rewrite(lambda text: re.sub(rf"\b{dtype}\b", new, text))
        for inputs in self.inputs:
            inputs |= {name: x.astype(new) for name, x in inputs.items() if x.dtype == dtype}

    def shrink(self, size: int, smaller: int) -> None:
        """Of the parameters."""
        require(len(self.inputs) == 1)
        inputs, main = self.inputs[0], self.module.main
        for name, annotation in main.parameters.items():
            given = getattr(annotation, "args", ())
            for axis, stated in enumerate(getattr(given[0], "elts", ()) if given else ()):
                if isinstance(stated, ast.Constant) and stated.value == size:
                    stated.value = smaller
                    inputs[name] = inputs[name].take(range(smaller), axis)


def single_outputs(program: RelaxProgram) -> Iterator[Edit]:
    for name in returned(program) if returned(program)[1:] else ():
        yield lambda editor, name=name: editor.give(name)  # type: ignore[misc]


def earlier_outputs(program: RelaxProgram) -> Iterator[Edit]:
    for name in filter(ModuleEditor(program).can_return, program.frames[0].scope):
        yield lambda editor, name=name: editor.give(name)  # type: ignore[misc]


def fewer_outputs(program: RelaxProgram) -> Iterator[Edit]:
    for name in returned(program):
        yield partial(ModuleEditor.remove, names=[name])
        others = [other for other in returned(program) if other != name]
        yield lambda editor, others=others: editor.give(*others)  # type: ignore[misc]


def inlined_calls(program: RelaxProgram) -> Iterator[Edit]:
    for place, binding in enumerate(program.module.main.bindings):
        if operator_of(binding.value) == "call":
            yield partial(ModuleEditor.inline, place=place)


def parameters_for_bindings(program: RelaxProgram) -> Iterator[Edit]:
    for binding in reversed(program.module.main.bindings):
        yield partial(ModuleEditor.feed, name=binding.name)


def bypassed_bindings(program: RelaxProgram) -> Iterator[Edit]:
    for name, function in program.module.functions.items():
        variables = {*function.parameters, *(binding.name for binding in function.bindings)}
        for place, binding in enumerate(function.bindings):
            for operand in (x for x in names_in(binding.value) if x in variables):
                yield partial(ModuleEditor.bypass, function=name, place=place, operand=operand)


def no_attributes(program: RelaxProgram) -> Iterator[Edit]:
    yield ModuleEditor.drop_attributes


def one_input_set(program: RelaxProgram) -> Iterator[Edit]:
    for number in range(len(program.input_sets)):
        yield partial(ModuleEditor.keep_input_set, number=number)


def static_sizes(program: RelaxProgram) -> Iterator[Edit]:
    yield ModuleEditor.fix_sizes


def fewer_blocks(program: RelaxProgram) -> Iterator[Edit]:
    return (partial(ModuleEditor.set_block, block=block) for block in (0, 1))


def plain_dtypes(program: RelaxProgram) -> Iterator[Edit]:
    for dtype in sorted(program.dtypes & {"float16", "float64"}):
        yield partial(ModuleEditor.convert, dtype=dtype)


def default_arguments(program: RelaxProgram) -> Iterator[NodeEdit]:
    for binding in program.module.main.bindings:
        for keyword in getattr(binding.value, "keywords", ()):
            edit = partial(ModuleEditor.drop_keyword, variable=binding.name, name=keyword.arg)
            words = f"{{}} has no {keyword.arg}"
            yield NodeEdit(operator_of(binding.value), words, edit, keyword_in_words(keyword))


def smaller_sizes(program: RelaxProgram) -> Iterator[Edit]:
    sizes = {size for x in program.input_sets[0].values() for size in x.shape}
    for size in sorted(sizes, reverse=True):
        for smaller in range(1, min(size, 4)):
            yield partial(ModuleEditor.shrink, size=size, smaller=smaller)
