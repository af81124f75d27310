"""What `onnx.defs`, or a vendor, says of an operator, in a form that is quick to ask."""

from dataclasses import dataclass
from functools import cache
from typing import Any

from onnx import AttributeProto, TensorProto, defs, helper

from tensorsmith.graphgen.modules import import_all
from tensorsmith.graphgen.onnx.dtypes import ALL_DTYPES, STRING, DType, from_code

NEWEST_OPSET: int = defs.onnx_opset_version()
ML = defs.ONNX_ML_DOMAIN


@dataclass(frozen=True, eq=False)
class Schema:
    name: str
    since: int
    inputs: tuple[str, ...]
    input_types: tuple[str, ...]  # type parameters such as "T"; a variadic last one repeats
    output_types: tuple[str, ...]
    allowed: dict[str, tuple[DType, ...]]  # by type parameter, of the dtypes that we generate
    sole: dict[str, DType]  # the type parameters that allow one dtype and no other
    attributes: dict[str, int]  # their AttributeProto types
    defaults: dict[str, Any]
    has_body: bool  # ONNX defines it as a function of other operators
    is_deprecated: bool = False
    domain: str = ""  # ai.onnx.ml, or a vendor's
    textual: frozenset[str] = frozenset()  # the type parameters that also allow strings

    @property
    def op_type(self) -> str:
        """A vendor's operator has its domain in its name, if the standard has one so called."""
        return self.name.rpartition(".")[2]

    def input_type(self, slot: int) -> str:
        return self.input_types[slot if slot < len(self.input_types) else -1]

    def output_type(self, slot: int) -> str:
        return self.output_types[slot if slot < len(self.output_types) else -1]

    def has(self, name: str) -> bool:
        return name in self.attributes or name in self.inputs


VENDORS: dict[tuple[str, str], Schema] = {}  # by domain and op_type


@cache
def vendor_schemas() -> dict[tuple[str, str], Schema]:
    import_all("tensorsmith.graphgen.onnx.operators")  # each stands in its operator's block
    return VENDORS


@cache
def _dtype_of(type_text: str) -> DType | None:
    if not type_text.startswith("tensor("):
        return None
    return from_code(TensorProto.DataType.Value(type_text[len("tensor(") : -1].upper()))


def plain_value(attribute: AttributeProto) -> Any:
    """An attribute's value, with text as `str`."""
    value = helper.get_attribute_value(attribute)
    if attribute.type == AttributeProto.STRING:
        return value.decode(errors="replace")
    if attribute.type == AttributeProto.STRINGS:
        return [text.decode(errors="replace") for text in value]
    return value


@cache
def version_of(domain: str, opset: int) -> int:
    """The version of another domain that came out with this standard opset."""
    releases = helper.VERSION_TABLE if domain == ML else ()
    return max((row[3] for row in releases if row[2] <= opset), default=1)


@cache
def schema_of(op: str, opset: int, domain: str = "") -> Schema | None:
    """Our own name for another domain's operator finds it with no domain, by a standard opset."""
    if not domain and defs.has(op, ML):
        return schema_of(op, version_of(ML, opset), ML)
    try:
        schema = defs.get_schema(op, opset, domain)
    except defs.SchemaError:
        own = (each for each in vendor_schemas().values() if each.name == op)
        return None if domain else next(own, None)
    if schema.since_version < opset:
        return schema_of(op, schema.since_version, domain)
    types = {
        parameter.type_str: [_dtype_of(text) for text in parameter.types]
        for parameter in (*schema.inputs, *schema.outputs)
    }
    tensors = {name: {d for d in dtypes if d is not None} for name, dtypes in types.items()}
    attributes = dict(sorted(schema.attributes.items()))
    return Schema(
        name=op,
        since=schema.since_version,
        inputs=tuple(parameter.name for parameter in schema.inputs),
        input_types=tuple(parameter.type_str for parameter in schema.inputs),
        output_types=tuple(parameter.type_str for parameter in schema.outputs),
        allowed={
            name: () if schema.deprecated else tuple(d for d in ALL_DTYPES if d in dtypes)
            for name, dtypes in tensors.items()
        },
        sole={name: next(iter(dtypes)) for name, dtypes in tensors.items() if len(dtypes) == 1},
        attributes={name: int(a.type) for name, a in attributes.items()},  # type: ignore[call-overload]
        defaults={
            name: plain_value(attribute.default_value)
            for name, attribute in attributes.items()
            if attribute.default_value.name
        },
        is_deprecated=schema.deprecated,
        domain=domain,
        textual=frozenset(name for name, dtypes in tensors.items() if STRING in dtypes),
        has_body=schema.has_function or schema.has_context_dependent_function,  # type: ignore[attr-defined]
    )
