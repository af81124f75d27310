"""The edits that make a mutant. One that does not apply raises, and an invalid one is dropped."""

import ast
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import torch

from ...lists import rearranged
from ..draft import SEEDING, SourceDraft, imports_for
from ..errors import RejectStatement
from ..expressions import compute_a_literal, leaves_of
from ..growth import grow
from ..operands import Operands
from ..opinfo import entries_named
from ..profile import DTYPES, SMALL_SIZES, VECTOR_SIZES
from ..spelling import name_of, spell
from ..statements.near_misses import mutate
from .parent import Parent

Edit = Callable[[Operands, Parent], None]
EDITS: dict[Edit, float] = {}
LITERALS = (bool, int, float, str)
LAYOUTS = (
    "{}.mT.contiguous().mT",
    "{}.repeat_interleave(2, -1)[..., ::2]",
    "{}.contiguous()",
    "{}.to(memory_format=torch.channels_last)",
    "torch.stack([{}] * 2)[1]",
)


def edit(weight: float = 1) -> Callable[[Edit], Edit]:
    def register(apply: Edit) -> Edit:
        EDITS[apply] = weight
        return apply

    return register


@edit(6)
def insert_statements(b: Operands, parent: Parent) -> None:
    """On the tensors that are in scope at some place."""
    block, position = place = b.one_of(*parent.places())
    tensors = parent.tensors_at(place)
    dtypes = [x.dtype for x in tensors.values() if x.dtype in b.profile.allowed]
    sizes = [size for x in tensors.values() for size in x.shape if size]
    b.profile = replace(b.profile, dtypes=dtypes or b.profile.dtypes, sizes=[*sizes, 2, 3, 17])
    usable = [name for name, x in tensors.items() if x.layout == torch.strided]
    b.start_from(
        SourceDraft(tensors=tuple(usable), reserved=tuple(parent.names)),
        partial(parent.tensors_at, place),
    )
    if not grow(b, b.one_of(1, 1, 2)):
        raise RejectStatement("nothing fits")
    draft = b.draft
    results = [name for name in draft.unread if name not in tensors]
    for result in [b.value(name) for name in results]:  # what follows may go on from it
        alike = [
            k
            for k, x in tensors.items()
            if (list(x.shape), x.dtype) == (result.shape, result.dtype)
        ]
        uses = _named(block[position:], alike)
        if uses and b.chance(0.7):
            b.one_of(*uses).id = result
            results.remove(result)
    block[position:position] = ast.parse("\n".join(draft.body)).body
    parent.add_header([*imports_for("\n".join(draft.body)), *draft.definitions])
    if results:
        parent.also_return(results)
    if draft.arguments:
        parent.add_arguments(list(draft.arguments), [SEEDING, *draft.inputs])


@edit(1.5)
def drop_a_statement(b: Operands, parent: Parent) -> None:
    """What read its result reads an operand instead."""
    block, position = b.one_of(*parent.places()[:-1])
    dropped = block.pop(position)
    if isinstance(dropped, ast.Assign) and isinstance(target := dropped.targets[0], ast.Name):
        names = [each.id for each in ast.walk(dropped.value) if isinstance(each, ast.Name)]
        operand = b.one_of(*(name for name in names if name not in ("torch", "F", "self")))
        for use in _named(parent.forward.body, [target.id]):
            use.id = operand


@edit(3)
def change_an_operation(b: Operands, parent: Parent) -> None:
    mutate(b, parent.forward)


@edit(2)
def change_an_argument(b: Operands, parent: Parent) -> None:
    """A literal gets another value, or a call gains or loses a keyword that its samples use."""
    call = b.one_of(*(x for x in ast.walk(parent.forward) if isinstance(x, ast.Call)))
    name = getattr(call.func, "attr", "").removesuffix("_")
    samples = (
        x
        for e in entries_named(())
        if e.name.endswith(f".{name}") or e.name == name
        for x in e.samples
    )
    keywords = [(k, v) for x in samples for k, v in x.kwargs.items() if type(v) in LITERALS]
    literals = [x for x in ast.walk(call) if isinstance(x, ast.Constant)]
    if keywords and (not literals or b.chance(0.4)):
        key, value = b.one_of(*keywords)
        call.keywords = [each for each in call.keywords if each.arg != key]
        call.keywords += [ast.keyword(key, ast.parse(spell(value), mode="eval").body)] * b.chance(
            0.85
        )
        return
    literal = b.one_of(*literals)
    if isinstance(old := literal.value, bool):
        literal.value = not old
    elif isinstance(old, int | float):
        literal.value = type(old)(b.one_of(old + 1, abs(old - 1), 2 * old, 0, 1, b.size()))


@edit()
def compute_a_number(b: Operands, parent: Parent) -> None:
    """A literal becomes arithmetic on the sizes that are in scope."""
    block, position = place = b.one_of(*parent.places())
    source = compute_a_literal(b, block[position], leaves_of(parent.tensors_at(place)))
    block[position] = ast.parse(source).body[0]
    parent.add_header(imports_for(source))


@edit(2)
def rearrange_a_list(b: Operands, parent: Parent) -> None:
    """Of operands, such as those of `cat`."""
    calls = (each for each in ast.walk(parent.forward) if isinstance(each, ast.Call))
    lists = (x for call in calls for x in call.args if isinstance(x, ast.List | ast.Tuple))
    kinds = (ast.Name, ast.Call, ast.Subscript)
    chosen = b.one_of(*(x for x in lists if x.elts and all(isinstance(e, kinds) for e in x.elts)))
    chosen.elts = rearranged(chosen.elts, b.rng)


@edit(2)
def swap_an_operator(b: Operands, parent: Parent) -> None:
    """For another of OpInfo's of the same kind, such as a reduction or a unary function."""
    kinds = {entry.name: type(entry.info) for entry in entries_named(())}
    called = b.one_of(*(each for each in _called(parent) if each.attr in kinds))
    if kinds[called.attr].__name__ == "OpInfo":
        raise RejectStatement("it is one of a kind")
    names = [entry.name for entry in entries_named(b.profile.ops) if "." not in entry.name]
    called.attr = b.one_of(*(name for name in names if kinds[name] is kinds[called.attr]))


@edit(1.5)
def toggle_in_place(b: Operands, parent: Parent) -> None:
    def toggled(name: str) -> str:
        return name[:-1] if name.endswith("_") else f"{name}_"

    called = b.one_of(*(c for c in _called(parent) if hasattr(torch.Tensor, toggled(c.attr))))
    called.attr = toggled(called.attr)


@edit()
def return_an_intermediate(b: Operands, parent: Parent) -> None:
    parent.also_return([b.one_of(*parent.tensors_at(parent.places()[-1]))])


@edit(3)
def resize(b: Operands, parent: Parent) -> None:
    def sizes(tree: ast.AST) -> list[ast.Constant]:
        constants = [each for each in ast.walk(tree) if isinstance(each, ast.Constant)]
        return [each for each in constants if type(each.value) is int and each.value > 1]

    old, new = b.one_of(*sizes(parent.inputs)).value, b.one_of(*SMALL_SIZES, *VECTOR_SIZES)
    for constant in sizes(b.one_of(parent.inputs, parent.tree)):
        constant.value = new if constant.value == old else constant.value


@edit(2)
def retype(b: Operands, parent: Parent) -> None:
    """A dtype wherever it is named, or else all arguments of one dtype."""
    known, new = [name_of(dtype) for dtype in DTYPES], b.any_dtype()
    named = [n for n in ast.walk(parent.tree) if isinstance(n, ast.Attribute) and n.attr in known]
    if named and b.chance(0.6):
        old = b.one_of(*named).attr
        for node in named:
            node.attr = name_of(new) if node.attr == old else node.attr
        return
    given = list(parent.tensors_at(parent.places()[0]).items())
    dtype, parameters = b.one_of(*given)[1].dtype, _parameters(parent)
    for name, x in given:
        if x.dtype == dtype:
            _wrap(parent, parameters.index(name), f"{{}}.to({new})", x.requires_grad)


@edit(2)
def change_a_layout(b: Operands, parent: Parent) -> None:
    name, x = b.one_of(*parent.tensors_at(parent.places()[0]).items())
    _wrap(parent, _parameters(parent).index(name), b.one_of(*LAYOUTS), x.requires_grad)


@edit()
def toggle_a_gradient(b: Operands, parent: Parent) -> None:
    name, x = b.one_of(*parent.tensors_at(parent.places()[0]).items())
    _wrap(parent, _parameters(parent).index(name), "{}.detach()", not x.requires_grad)


def _wrap(parent: Parent, position: int, template: str, requires_grad: bool) -> None:
    """Pass an argument through an expression. One that needs a gradient stays a leaf."""
    arguments = parent.arguments
    text = template.format(f"({ast.unparse(arguments[position])})").removesuffix(
        ".detach()" * requires_grad
    )
    text += ".detach().requires_grad_()" * requires_grad
    arguments[position] = ast.parse(text, mode="eval").body


def _parameters(parent: Parent) -> list[str]:
    return [each.arg for each in parent.forward.args.args if each.arg != "self"]


def _called(parent: Parent) -> list[ast.Attribute]:
    calls = [each.func for each in ast.walk(parent.forward) if isinstance(each, ast.Call)]
    return [each for each in calls if isinstance(each, ast.Attribute)]


def _named(block: list[ast.stmt], names: list[str]) -> list[ast.Name]:
    """Where these variables are read."""
    nodes = [node for each in block for node in ast.walk(each) if isinstance(node, ast.Name)]
    return [
        node
        for node in nodes
        if node.id in names and isinstance(getattr(node, "ctx", None), ast.Load)
    ]
