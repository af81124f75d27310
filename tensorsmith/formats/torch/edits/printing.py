"""From a candidate to source that a person might have written."""

import ast
import copy
import io
import itertools
import keyword
import re
import string
import tokenize
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from textwrap import fill, indent

from tensorsmith.formats.torch.edits import unused
from tensorsmith.formats.torch.edits.candidate import Candidate, Statement
from tensorsmith.formats.torch.edits.parsing import LAZY, OPERATIONS
from tensorsmith.formats.torch.edits.spelling import Speller
from tensorsmith.formats.torch.edits.syntax import (
    DEFINITIONS,
    assigned_name,
    hint_of,
    is_fresh,
    read_by,
    renamed,
    replaced,
    substituted,
)
from tensorsmith.formats.torch.program import TorchProgram
from tensorsmith.graphgen.torch.program.archive import archive

ARRAYS = "arrays.npz"
LONGEST_NESTED = 72  # characters of a statement that takes in another
WIDTH = 100
RESERVED = {"arrays", "base", "torch", "F", "np", "Path", *keyword.kwlist}
_FRESH = re.compile(r"\b\w*_v\d+_")
_LONG_LITERAL = re.compile(
    r"^(    \w+ = torch\.tensor\(\[)([^\n]{80,}?)(\](?:, d\w+=|\)$|\)\.))", re.MULTILINE
)
_ONE_UNPACKED = re.compile(r"(?<=    )(\w+,) = ")
_TUPLE_RETURNED = re.compile(r"^( +return )\((.*, .*)\)$", re.MULTILINE)


def printed(candidate: Candidate, nests: bool = True) -> TorchProgram:
    """With `nests`, a value that is used once, and at once, has no variable."""
    top, names = list(candidate.top), {name: name for name in candidate.parameters}
    if function := candidate.function:
        returned = candidate.outputs[0] if len(candidate.outputs) == 1 else None
        last = Statement(ast.Return(returned or ast.Tuple(list(candidate.outputs), ast.Load())))
        body = _nested(candidate, last) if nests else [*candidate.body, last]
        names = _plain_names(candidate, body)
        new = copy.copy(function)
        new.args, at = copy.copy(function.args), int(function not in top)
        given = [ast.arg(names[name]) for name in candidate.parameters]
        new.args.args = [*function.args.args[:at], *given, *function.args.args[at:]]
        new.body = _blocks([replace(each, node=renamed(each.node, names)) for each in body])
        top = [replaced(statement, function, new) for statement in top]
    else:
        names = _plain_names(candidate, [])
    files = unused.needed_files(unused.needed(top), candidate.attachments)
    file = next(name for n in itertools.count() if (name := "more_" * n + ARRAYS) not in files)
    speller = Speller(candidate.tensors, file, list(candidate.keywords.values()))
    calls = [{names[name]: call[name] for name in candidate.parameters} for call in candidate.calls]
    top += _function("inputs", speller.lines(calls[-1:], is_list=False)) if calls else []
    if calls[:-1]:
        top += _function("earlier_calls", speller.lines(calls[:-1], is_list=True))
    top = unused.needed(top)
    if any(name.startswith("given_") for statement in top for name in read_by(statement)):
        files = candidate.attachments
    arrays = {file: archive(speller.arrays)} if speller.arrays else {}
    return TorchProgram(text_of(top, layer_of(candidate)), {**files, **arrays})


def layer_of(candidate: Candidate) -> str:
    """The innermost module that all of it comes from."""
    paths = [re.split(r"(?=[.\[])", each.layer) for each in candidate.body if each.layer]
    common = itertools.takewhile(lambda steps: len(set(steps)) == 1, zip(*paths, strict=False))
    return "".join(steps[0] for steps in common) or candidate.layer


def _function(name: str, lines: Sequence[str]) -> list[ast.stmt]:
    return ast.parse(f"def {name}():\n" + indent("\n".join(lines), "    ")).body


def _nested(candidate: Candidate, last: Statement) -> list[Statement]:
    rebound = [name for statement in candidate.body for name in statement.binds]
    last = replace(last, contexts=candidate.body[-1].contexts if candidate.body else ())
    done = [last]
    for statement in reversed(candidate.body):
        name, reader = assigned_name(statement.node), done[-1]
        if is_fresh(name) and not candidate.uses[name]:
            statement = replace(statement, node=ast.Expr(vars(statement.node)["value"]))
        elif is_fresh(name) and candidate.uses[name] == rebound.count(name) == 1:
            node = substituted(reader.node, {name: vars(statement.node)["value"]})
            is_short = len(_FRESH.sub("xx", ast.unparse(node))) <= LONGEST_NESTED
            is_bare = isinstance(getattr(reader.node, "value", None), ast.Name)
            is_next = statement.contexts == reader.contexts and _runs_first(name, reader.node)
            if is_next and (is_short or is_bare):
                done[-1] = replace(reader, node=node)
                continue
        done.append(statement)
    return done[::-1]


def _runs_first(name: str, statement: ast.stmt) -> bool:
    """Whether the statement reads that variable before it applies any operator."""

    def steps(node: ast.AST) -> Iterator[ast.AST]:
        children = list(ast.iter_child_nodes(node)) if not isinstance(node, LAZY) else []
        for child in children[::-1] if isinstance(node, ast.Assign) else children:
            yield from steps(child)
        yield node

    if isinstance(statement, ast.Assign | ast.AugAssign | ast.Expr | ast.Return):
        for node in steps(statement):
            if isinstance(node, ast.Name) and node.id == name:
                return True
            if isinstance(node, (*OPERATIONS, *LAZY)) and read_by(node):
                break
    return False


def _plain_names(candidate: Candidate, body: Sequence[Statement]) -> dict[str, str]:
    """A word is kept. Any other name gives way to a letter."""
    nodes = [node for statement in body for node in ast.walk(statement.node)]
    taken = RESERVED | {getattr(node, "id", None) or getattr(node, "arg", "") for node in nodes}
    taken -= {node.arg for node in nodes if isinstance(node, ast.keyword)} - {
        name for statement in body for name in statement.reads
    }
    variables = [*candidate.parameters, *(name for each in body for name in each.binds)]
    variables = list(dict.fromkeys(filter(is_fresh, variables)))
    names = {name: "_" for name in variables if candidate.function and not candidate.uses[name]}
    variables = [name for name in variables if name not in names]
    # Messages lose the program's names, and so would lose the `a` in a schema's `Tensor(a)`.
    letters = "xyzw" if len(variables) <= 4 else string.ascii_lowercase[1:]
    pool = itertools.chain(letters, (f"t{number}" for number in itertools.count(1)))
    for name in variables:
        words = [hint] if re.fullmatch("[a-z][a-z_]{2,}", hint := hint_of(name)) else []
        names[name] = next(each for each in itertools.chain(words, pool) if each not in taken)
        taken.add(names[name])
    return names


def _blocks(body: Iterable[Statement], depth: int = 0) -> list[ast.stmt]:
    """The statements, inside their `with` statements."""
    block: list[ast.stmt] = []
    for context, run in itertools.groupby(body, lambda each: each.contexts[depth : depth + 1]):
        if context:
            block += ast.parse(f"with {context[0]}: pass").body
            vars(block[-1])["body"] = _blocks(run, depth + 1)
        else:
            block += [statement.node for statement in run]
    return block


def text_of(top: Sequence[ast.stmt], layer: str = "") -> str:
    imports = sorted(itertools.takewhile(unused.is_import, top), key=unused.import_order)
    text = f"# Cut from {layer}.\n" if layer.isprintable() and layer else ""
    ordered = [*imports, *top[len(imports) :]]
    for before, statement in zip([None, *ordered], ordered, strict=False):
        if isinstance(before, DEFINITIONS) or (before and isinstance(statement, DEFINITIONS)):
            text += "\n\n"
        elif before and before in imports:
            is_alike = statement in imports and (
                unused.import_order(before) == unused.import_order(statement)
            )
            text += "" if is_alike else "\n"
        text += ast.unparse(statement) + "\n"
    text = _ONE_UNPACKED.sub(r"(\1) = ", _TUPLE_RETURNED.sub(_unbracketed, text))
    return _LONG_LITERAL.sub(_wrapped, _double_quoted(text))


def _wrapped(line: re.Match[str]) -> str:
    items = fill(
        line[2], WIDTH, initial_indent=" " * 8, subsequent_indent=" " * 8, break_on_hyphens=False
    )
    return f"{line[1]}\n{items}\n    {line[3]}"


def _unbracketed(line: re.Match[str]) -> str:
    try:
        node = ast.parse(line[2], mode="eval").body
    except SyntaxError:  # the two brackets are no pair
        return line[0]
    return line[1] + line[2] if isinstance(node, ast.Tuple) and node.elts[1:] else line[0]


def _double_quoted(text: str) -> str:
    tokens = [
        token._replace(string=f'"{token.string[1:-1]}"')
        if token.type == tokenize.STRING and re.fullmatch(r"""'[^'"\\]*'""", token.string)
        else token
        for token in tokenize.generate_tokens(io.StringIO(text).readline)
    ]
    return str(tokenize.untokenize(tokens))
