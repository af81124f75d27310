"""Arguments as source: the body of `inputs()` or `earlier_calls()`."""

import ast
import io
import math
from collections import Counter
from collections.abc import Mapping, Sequence

import ml_dtypes
import numpy as np

from tensorsmith.formats.torch.edits.inputs import Input, dense_strides, is_counting
from tensorsmith.formats.torch.edits.syntax import expression, read_by, substituted

MOST_SPELT = 128  # elements of a literal
MOST_DIGITS = 17
WIDTH = 80
IMPLIED = {"f": "float32", "c": "complex64", "b": "bool", "i": "int64", "u": "int64"}


class Speller:
    """`arrays` collects the tensors that are too large to be spelt out, to be kept in `file`.

    `keywords` are those of the arguments, unless they are given by position.
    """

    def __init__(self, tensors: Mapping[str, Input], file: str, keywords: Sequence[str]) -> None:
        self.tensors, self.file, self.keywords = tensors, file, keywords
        self.arrays: dict[str, bytes] = {}

    def lines(self, calls: Sequence[Mapping[str, ast.expr]], is_list: bool) -> list[str]:
        """Statements that return the arguments of one call, or a list of those of each."""
        self._lines: list[str] = []
        arguments = [(name, value) for call in calls for name, value in call.items()]
        uses = Counter(name for _, value in arguments for name in read_by(value))
        tensors = {name: self.tensors[name] for name in uses if name in self.tensors}
        sources, saved = self._sources(tensors), len(self.arrays)
        names = {ast.unparse(value): name for name, value in reversed(arguments) if not is_list}
        is_short = sum(map(len, sources.values())) < WIDTH
        for number, (key, tensor) in enumerate(tensors.items()):
            if not is_short or uses[key] > 1 or tensor.marks:
                name = names.get(key, f"item{number}")
                self._lines.append(f"{name} = {sources[key]}")
                self._lines += [f"torch._dynamo.{m}({name}, {axis})" for m, axis in tensor.marks]
                sources[key] = name
        values = {key: expression(source) for key, source in sources.items()}
        given = [[ast.unparse(substituted(v, values)) for v in call.values()] for call in calls]
        rows = list(map(self._row, given))
        result = f"[{', '.join(rows)}]" if is_list else rows[0]
        is_bare = not (is_list or self.keywords) and len(given[0]) > 1
        lines = [*self._lines, f"return {result[1:-1] if is_bare else result}"]
        if saved and any("arrays[" in line for line in lines):
            lines.insert(0, f"arrays = np.load(Path(__file__).with_name({self.file!r}))")
        return ["torch.manual_seed(0)"] * any(t.is_random for t in tensors.values()) + lines

    def _row(self, values: Sequence[str]) -> str:
        if self.keywords:
            pairs = zip(self.keywords, values, strict=True)
            return "{" + ", ".join(f"{key!r}: {value}" for key, value in pairs) + "}"
        return f"({values[0]},)" if len(values) == 1 else f"({', '.join(values)})"

    def _sources(self, tensors: Mapping[str, Input]) -> dict[str, str]:
        sources: dict[str, str] = {}
        for storage in dict.fromkeys(tensor.storage for tensor in tensors.values()):
            group = {key: each for key, each in tensors.items() if each.storage == storage}
            if len(group) == 1:
                sources |= {key: self._alone(tensor) for key, tensor in group.items()}
                continue
            base, longest = f"base{len(self._lines) or ''}", max(group.values(), key=_reach)
            gradient = max(group.values(), key=lambda each: (each.requires_grad, each.is_leaf))
            self._lines.append(f"{base} = {self._storage(longest)}{_gradient(gradient)}")
            sources |= {key: base + _view(tensor, longest) for key, tensor in group.items()}
        return sources

    def _alone(self, tensor: Input) -> str:
        sizes = [n if step else 1 for n, step in zip(tensor.shape, tensor.strides, strict=True)]
        order = sorted(range(len(sizes)), key=lambda axis: -tensor.strides[axis])
        steps = dense_strides([sizes[axis] for axis in order])
        if tensor.is_contiguous:
            return self._dense(tensor, tensor.values) + _gradient(tensor)
        if tensor.offset or any(
            tensor.strides[axis] not in (0, step) for axis, step in zip(order, steps, strict=True)
        ):
            source, view = self._storage(tensor), _view(tensor, tensor)
        else:
            if all(tensor.strides[axis] in (0, dense_strides(sizes)[axis]) for axis in order):
                order.sort()
            source = self._dense(tensor, tensor.values[tuple(map(slice, sizes))].transpose(order))
            view = ""
            if order != sorted(order):
                view = ".t()" if len(order) == 2 else f".permute{tuple(np.argsort(order).tolist())}"
            if tuple(sizes) != tensor.shape:
                view += f".expand({_listed(tensor.shape)})"
        if tensor.is_leaf:
            return source + view + _gradient(tensor)
        return source + _gradient(tensor) + view

    def _storage(self, tensor: Input) -> str:
        return self._dense(tensor, tensor.elements[: tensor.reach])

    def _dense(self, tensor: Input, values: np.ndarray) -> str:
        kind, shape, flat = values.dtype.kind, _listed(values.shape) or "()", values.reshape(-1)
        device = f", device={tensor.device!r}" if tensor.device else ""
        typed = f", dtype=torch.{tensor.dtype}"
        implied = typed * (tensor.dtype != IMPLIED[kind]) + device
        options = typed * (tensor.dtype != "float32") + device
        if tensor.is_random:
            high = 2 if kind == "b" else 10
            drawn = f"torch.randint({high}, {values.shape}{typed * (tensor.dtype != 'int64')}"
            return f"torch.randn({shape}{options})" if tensor.is_float else f"{drawn}{device})"
        if not flat.tobytes().strip(b"\0"):
            return f"torch.zeros({shape}{options})"
        if (flat == 1).all():
            return f"torch.ones({shape}{options})"
        if flat.size > 4 and kind in "fi" and is_counting(flat):
            first, reshape = flat[0].item(), f".reshape({shape})" * (values.ndim > 1)
            return f"torch.arange({first}, {first + flat.size}{implied}){reshape}"
        if flat.size <= MOST_SPELT:
            return f"torch.tensor({_literal(values, tensor.dtype)}{implied})"
        np.save(file := io.BytesIO(), np.ascontiguousarray(values))
        key = f"a{len(self.arrays)}"
        self.arrays[f"{key}.npy"] = file.getvalue()
        return f"torch.tensor(arrays[{key!r}]{typed * (tensor.dtype != values.dtype.name)}{device})"


def _reach(tensor: Input) -> int:
    return tensor.reach


def _listed(numbers: Sequence[int]) -> str:
    return ", ".join(map(str, numbers))


def _view(tensor: Input, longest: Input) -> str:
    """Of the one-dimensional tensor that holds its storage."""
    if tensor.strides != dense_strides(tensor.shape):
        offset = f", {tensor.offset}" if tensor.offset else ""
        return f".as_strided({tensor.shape}, {tensor.strides}{offset})"
    end = "" if tensor.reach == longest.reach else tensor.offset + tensor.size
    part = f"[{tensor.offset or ''}:{end}]" if tensor.offset or end != "" else ""
    is_flat = part and len(tensor.shape) == 1
    return part if is_flat else f"{part}.view({_listed(tensor.shape) or '()'})"


def _gradient(tensor: Input) -> str:
    return (".requires_grad_()" + ".clone()" * (not tensor.is_leaf)) * tensor.requires_grad


def _literal(values: np.ndarray, dtype: str) -> str:
    if values.ndim:
        return f"[{', '.join(_literal(np.asarray(row), dtype) for row in values)}]"
    if values.dtype.kind == "c":
        return f"complex({_literal(values.real, '')}, {_literal(values.imag, '')})"
    if values.dtype.kind != "f":
        return repr(values.item())
    if not math.isfinite(number := float(values)):
        return f"float('{number}')"
    narrowed = getattr(ml_dtypes, dtype, values.dtype.type)
    shorter = (float(f"{number:.{digits}g}") for digits in range(1, MOST_DIGITS))
    with np.errstate(over="ignore"):
        return repr(next((each for each in shorter if float(narrowed(each)) == number), number))
