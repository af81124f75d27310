"""Python around the operations, which dynamo must see through."""

import ast

from tensorsmith.backends.torch.translation.spelling.forward import Forward, expression

STATEMENTS_A_LOOP = 3


def closures(forward: Forward) -> None:
    """Each result is computed by an inner function, which captures the operands."""
    forward.replace("def make_{name}(): return {code}\n{name} = make_{name}()")


def containers(forward: Forward) -> None:
    forward.replace(
        "box = {{'kept': [None], 'other': ()}}\n"
        "box['kept'].append(({code}, 0))\n"
        "{name} = [pair for pair in box.pop('kept') if pair is not None][-1][0]"
    )


def branches(forward: Forward) -> None:
    """Branches on a size, so that dynamo must guard it. Both ways compute the same."""
    size = f"{forward.inputs[0]}.numel()" if forward.inputs else "torch.ones(3).numel()"
    forward.replace(f"if {size} % 2:" + " {name} = {code}\nelse: {name} = {code}", every=2)


def loops(forward: Forward) -> None:
    """Each round of a loop runs one of a few statements."""
    *statements, ending = forward.function.body
    forward.function.body = []
    for start in range(0, len(statements), STATEMENTS_A_LOOP):
        rounds = statements[start : start + STATEMENTS_A_LOOP]
        loop = ast.parse(f"for stage in range({len(rounds)}): pass").body[0]
        assert isinstance(loop, ast.For)
        loop.body = [
            ast.If(expression(f"stage == {number}"), [statement], [])
            for number, statement in enumerate(rounds)
        ]
        forward.function.body.append(loop)
    forward.function.body.append(ending)


def graph_break(forward: Forward) -> None:
    """Adds one graph break, and no more, since each piece is a compile of its own."""
    body = forward.function.body
    constants = {statement for value, statement in forward.definitions() if value.array is not None}
    places = [at for at, statement in enumerate(body) if statement not in constants]
    body.insert(places[len(places) // 2], ast.parse("torch._dynamo.graph_break()").body[0])
