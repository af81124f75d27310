"""Whether each aten call of a statement is valid and has one right result."""

import re
from collections.abc import Callable, Collection, Iterator
from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map_only

from .errors import RejectStatement
from .profile import INTEGERS
from .spelling import name_of

MOST_ELEMENTS = 300_000
Arguments = dict[str, Any]
Rule = Callable[[Arguments], Any]
RULES: dict[str, list[Rule]] = {}


class Validity(TorchDispatchMode):
    """Raises Reject ahead of a call that is undefined, or that the meta kernel refuses.

    Eager alone accepts some bad arguments, and may then write outside its tensors.
    """

    def __init__(
        self, asks_meta: bool = True, checks_rules: bool = True, most_elements: int = MOST_ELEMENTS
    ) -> None:
        super().__init__()
        self.asks_meta, self.checks_rules = asks_meta, checks_rules
        self.most_elements = most_elements
        self.was_random = self.sized_by_data = False
        self.written: list[Any] = []
        self.used: set[str] = set()  # the names of operators and dtypes

    def __torch_dispatch__(self, op: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        names = [argument.name for argument in op._schema.arguments]
        given = dict(zip(names, args, strict=False)) | kwargs
        name = op.overloadpacket.__name__.strip("_")
        if _depends_on_data(op, given):
            self.sized_by_data |= torch.Tag.dynamic_output_shape in op.tags
        elif self.asks_meta and not op.is_view:
            _ask_meta(op, args, kwargs, self.most_elements)
        if self.checks_rules:
            self._check(op, name, given)
        results = op(*args, **kwargs)
        self.used |= {name, *(name_of(x.dtype) for x in tensors_in([args, results]))}
        return results

    def uses_any(self, names: Collection[str], source: str) -> bool:
        """Whether the calls so far did, or their source names one, as it may a composite."""
        called = re.findall(r"\.(\w*?)_?\(", source)
        return not self.used.union(called).isdisjoint(names)

    def _check(self, op: Any, name: str, given: Arguments) -> None:
        for rule in [_casts_in_range, *RULES.get(name, ())]:
            if not rule(given):
                raise RejectStatement(f"{name} is undefined: not {rule.__name__}")
        if torch.Tag.nondeterministic_seeded in op.tags and "attention" not in name:
            self.was_random |= given.get("training", True)
        if torch.Tag.inplace_view not in op.tags:
            for target in _targets(op, given):
                _require_no_overlap(op, target, given)
                self.written.append(target)


def _depends_on_data(op: Any, given: Arguments) -> bool:
    """Whether its result has a size, or is a Python number, that no meta kernel can know."""
    if op.overloadpacket is torch.ops.aten.index:
        return any(x.dtype in (torch.bool, torch.uint8) for x in tensors_in(given["indices"]))
    return bool({torch.Tag.dynamic_output_shape, torch.Tag.data_dependent_output} & set(op.tags))


def _ask_meta(op: Any, args: Any, kwargs: Any, most_elements: int) -> None:
    def on_meta(x: Any) -> Any:
        return torch.empty_strided(x.shape, x.stride(), dtype=x.dtype, device="meta")

    args, kwargs = tree_map_only(torch.Tensor, on_meta, (args, kwargs))
    try:
        results = op(*args, **(kwargs | {"device": "meta"} if "device" in kwargs else kwargs))
    except NotImplementedError:
        return
    if any(result.numel() > most_elements for result in tensors_in(results)):
        raise RejectStatement("too large")


def tensors_in(values: Any) -> list[Any]:
    return [value for value in tree_leaves(values) if isinstance(value, torch.Tensor)]


def _targets(op: Any, given: Arguments) -> Iterator[Any]:
    for argument in op._schema.arguments:
        # Batch norm's schema does not admit that it writes its statistics.
        is_statistic = argument.name.startswith("running_")
        if is_statistic or (argument.alias_info and argument.alias_info.is_write):
            yield from tensors_in(given.get(argument.name))


def _require_no_overlap(op: Any, target: Any, given: Arguments) -> None:
    """An element-wise operator may read the very element that it writes, and no other."""
    written = _addresses(target)
    if not target.is_contiguous() and written.unique().numel() < written.numel():
        raise RejectStatement("writes one element twice")
    others = [other for other in tensors_in(given) if shares_memory(other, target)]
    del others[next(i for i, other in enumerate(others) if other is target)]
    for other in others:
        read = _addresses(other)
        if other.dtype != target.dtype:
            raise RejectStatement("reads what it writes, as another dtype")
        is_in_step = torch.Tag.pointwise in op.tags and torch.equal(read, written)
        if not is_in_step and torch.isin(read.flatten(), written.flatten()).any():
            raise RejectStatement("reads what it writes")


def _addresses(x: Any) -> Any:
    storage = torch.arange(x.untyped_storage().nbytes() // x.element_size())
    return storage.as_strided(x.shape, x.stride(), x.storage_offset())


def shares_memory(a: Any, b: Any) -> bool:
    return a.untyped_storage() is b.untyped_storage()


def rule(names: str) -> Callable[[Rule], Rule]:
    """What must hold of these operators' arguments, in place or not."""

    def register(holds: Rule) -> Rule:
        for name in names.split():
            RULES.setdefault(name, []).append(holds)
        return holds

    return register


def _fits(x: Any, dtype: Any) -> bool:
    if dtype not in INTEGERS or not isinstance(x, torch.Tensor) or x.dtype in INTEGERS:
        return True
    x, limits = x.real.double(), torch.iinfo(dtype)
    return bool(((x >= limits.min) & (x < limits.max)).all())


def _is_distinct(x: Any, dim: int = -1) -> bool:
    if not -x.dim() <= dim < x.dim():  # a scalar, or a call that eager rejects
        return True
    return bool((x.double().sort(dim).values.diff(dim=dim).abs() > 0).all())


def _casts_in_range(given: Arguments) -> bool:
    return _fits(given.get("self"), given.get("dtype"))


@rule("copy fill slice_scatter select_scatter diagonal_scatter masked_fill index_fill")
def _stores_in_range(given: Arguments) -> bool:
    return _fits(given.get("src", given.get("value")), given["self"].dtype)


@rule("linspace arange")
def _counts_in_range(given: Arguments) -> bool:
    dtype = given["out"].dtype if "out" in given else given.get("dtype")
    ends = (torch.as_tensor(given.get(end, 0)).real.double() for end in ("start", "end"))
    return all(_fits(end, dtype) for end in ends)


@rule("bitwise_left_shift bitwise_right_shift lshift rshift ilshift irshift")
def _shifts_within_the_width(given: Arguments) -> bool:
    count = torch.as_tensor(given["other"])
    width = 8 * torch.result_type(given["self"], given["other"]).itemsize
    return bool(((count >= 0) & (count < width)).all())


@rule("div floor_divide remainder fmod")
def _divides_by_no_zero(given: Arguments) -> bool:
    is_whole = torch.result_type(given["self"], given["other"]) in INTEGERS
    return not is_whole or bool(torch.as_tensor(given["other"]).all())


@rule("index_put index_put_impl")
def _puts_each_element_once(given: Arguments) -> bool:
    if given.get("accumulate") or given["values"].numel() == 1:
        return True
    x = given["self"]
    places = torch.ops.aten.index(torch.arange(x.numel()).view(x.shape), given["indices"])
    return _is_distinct(places.flatten())


@rule("scatter")
def _scatters_to_each_element_once(given: Arguments) -> bool:
    return "src" not in given or "reduce" in given or _is_distinct(given["index"], given["dim"])


@rule("index_copy put")
def _has_distinct_indices(given: Arguments) -> bool:
    index = given["index"].flatten()
    return given.get("accumulate") or (_is_distinct(index) and bool((index >= 0).all()))


@rule("fractional_max_pool2d fractional_max_pool3d")
def _has_samples_below_one(given: Arguments) -> bool:
    return bool(((given["random_samples"] >= 0) & (given["random_samples"] < 1)).all())


@rule("grid_sampler_2d grid_sampler_3d")
def _has_modes_that_exist(given: Arguments) -> bool:
    return {given["interpolation_mode"], given["padding_mode"]} <= {0, 1, 2}


@rule("max_unpool2d max_unpool3d")
def _unpools_to_each_element_once(given: Arguments) -> bool:
    return _is_distinct(given["indices"].flatten(-len(given["output_size"])))


@rule("sort topk kthvalue mode median nanmedian")
def _has_no_ties(given: Arguments) -> bool:
    return given.get("stable") or _is_distinct(given["self"], given.get("dim", -1))


@rule("searchsorted bucketize")
def _searches_what_is_sorted(given: Arguments) -> bool:
    sequence = given["boundaries" if "boundaries" in given else "sorted_sequence"]
    if given.get("sorter") is not None:
        if not ((given["sorter"] >= 0) & (given["sorter"] < sequence.shape[-1])).all():
            return False
        sequence = sequence.gather(-1, given["sorter"])
    return bool((sequence.double().diff() >= 0).all())
