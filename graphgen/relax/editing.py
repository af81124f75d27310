"""Removing from a module what nothing uses."""

import ast

from tensorsmith.graphgen.relax.syntax import Function, Module, expression, members_in, names_in


def without_unused(module: Module) -> Module:
    """In place. A binding or a parameter that defines a symbolic size stays while that is used."""
    for function in module.functions.values():
        _remove_dead_bindings(function)
    main = module.main
    read = main.read_from()
    kept = [name for name in main.parameters if name in read]
    needed = read.union(*(_symbols(main.parameters[name]) for name in kept))
    needed -= {symbol for name in kept for symbol in _symbols(main.parameters[name], True)}
    for name, annotation in main.parameters.items():
        if defined := needed & _symbols(annotation, True):
            kept.append(name)
            needed = (needed | _symbols(annotation)) - defined
    main.parameters = {name: kind for name, kind in main.parameters.items() if name in kept}
    reached = ["main"]
    for name in reached:
        for binding in module.functions[name].bindings if name in module.functions else ():
            reached += [member for member in members_in(binding.value) if member not in reached]
    module.functions = {name: f for name, f in module.functions.items() if name in reached}
    module.kernels = {name: kernel for name, kernel in module.kernels.items() if name in reached}
    return module


def _remove_dead_bindings(function: Function) -> None:
    for place in reversed(range(len(function.bindings))):
        name, value, _ = function.bindings[place]
        is_cast = isinstance(value, ast.Call) and ast.unparse(value.func) == "R.match_cast"
        defined = set(names_in(value.args[1])) - {"n"} if is_cast else set()  # type: ignore[attr-defined]
        if not {name, *defined} & function.read_from(place + 1):
            del function.bindings[place]


def _symbols(annotation: ast.expr, only_alone: bool = False) -> set[str]:
    """Those in a parameter's sizes. One that is a size by itself is defined there."""
    lists = (node for node in ast.walk(annotation) if isinstance(node, ast.Tuple | ast.List))
    sizes = (size.value for each in lists for size in each.elts if isinstance(size, ast.Constant))
    texts = [size for size in sizes if isinstance(size, str)]
    if only_alone:
        return set(filter(str.isidentifier, texts))
    return {name for text in texts for name in names_in(expression(text))}
