"""Sequences, maps and empty optionals as inputs and outputs.

Inside a graph a sequence is a list, a map is a dict of scalar tensors, and an empty optional is
None. All tensors in one of these have one dtype, so outside the graph it travels as one flat array,
which is stored, sent and compared like any other. This module needs only numpy.
"""

from collections.abc import Callable, Iterator
from math import prod
from typing import Any

import numpy as np

# A value with each tensor replaced by its shape, as a tuple. A map's keys are sorted.
Layout = Any


class Packed(np.ndarray):
    """The elements of a container, in the order of its layout."""

    layout: Layout

    def __array_finalize__(self, source: Any) -> None:
        is_a_copy = source is not None and source.shape == self.shape
        self.layout = layout_of(source) if is_a_copy else self.shape

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        """What is computed from the elements is a plain array."""
        return np.asarray(array)[()]


def layout_of(array: np.ndarray) -> Layout:
    return array.layout if isinstance(array, Packed) else array.shape


def is_packed(value: object) -> bool:
    return isinstance(value, Packed) and not isinstance(value.layout, tuple)


def laid_out(array: np.ndarray, layout: Layout) -> np.ndarray:
    if isinstance(layout, tuple):
        return np.asarray(array).reshape(layout)
    view = array.reshape(-1).view(Packed)
    view.layout = layout
    return view


def is_container(value: object) -> bool:
    """A list of Python's numbers is a tensor."""
    if isinstance(value, list):
        return all(hasattr(item, "shape") or is_container(item) for item in value)
    return value is None or isinstance(value, dict)


def mapped(function: Callable[[Any], Any], value: Any) -> Any:
    """The value with `function` applied to each of its tensors, or to each shape of a layout."""
    if isinstance(value, list):
        return [mapped(function, item) for item in value]
    if isinstance(value, dict):
        return {_plain(key): mapped(function, value[key]) for key in sorted(value)}
    return None if value is None else function(value)


def leaves(value: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    """Its tensors in the layout's order, each with the subscripts that reach it."""
    if isinstance(value, list | dict):
        for key in sorted(value) if isinstance(value, dict) else range(len(value)):
            yield from leaves(value[key], f"{path}[{_plain(key)!r}]")
    elif value is not None:
        yield path, value


def packed(value: Any) -> np.ndarray:
    """Any value as one array. Python's own floats in a map are float32, as ZipMap's are."""
    if not is_container(value):
        return np.asanyarray(value)
    tensors = mapped(lambda x: np.asarray(x, np.float32 if type(x) is float else None), value)
    parts = [x.reshape(-1) for _, x in leaves(tensors)]
    flat = np.concatenate(parts) if parts else np.zeros(0, np.float32)
    flat = flat.astype(object) if flat.dtype.kind in "US" else flat
    return laid_out(flat, mapped(np.shape, tensors))


def unpacked(array: np.ndarray) -> Any:
    """The container that `packed` was given, or the tensor. It shares the array's memory."""
    if not is_packed(array):
        return array
    flat, end = np.asarray(array), 0

    def take(shape: tuple[int, ...]) -> np.ndarray:
        nonlocal end
        start, end = end, end + prod(shape)
        return flat[start:end].reshape(shape)

    return mapped(take, layout_of(array))


def as_python(array: np.ndarray) -> Any:
    """As runtimes take it from Python: a map holds plain numbers or strings."""
    return _with_plain_maps(unpacked(array))


def _with_plain_maps(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: item.item() for key, item in value.items()}
    return list(map(_with_plain_maps, value)) if isinstance(value, list) else value


def subscripts(array: np.ndarray, element: tuple[int, ...]) -> str:
    """Such as `[1, 2]`, or `[1]['cat']` for an element of a packed array."""
    path = ""
    if is_packed(array):
        (position,) = element
        for path, shape in leaves(layout_of(array)):  # noqa: B007
            if position < prod(shape):
                break
            position -= prod(shape)
        element = tuple(map(int, np.unravel_index(position, shape)))
    return path + f"[{', '.join(map(str, element))}]" * bool(element)


def layout_in_words(layout: Layout) -> str:
    if isinstance(layout, list):
        kinds = " or ".join(list(dict.fromkeys(map(layout_in_words, layout)))[:3])
        return f"{len(layout)} item{'s' * (len(layout) != 1)}" + f", with {kinds}" * bool(layout)
    if isinstance(layout, dict):
        return f"the keys {list(layout)}"
    return "no value" if layout is None else f"shape {list(layout)}"


def _plain(key: Any) -> Any:
    return key.item() if isinstance(key, np.generic) else key
