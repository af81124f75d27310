"""Writing a device into a program's source. Both the worker and the repro use this.

A default device will not do: dynamo 2.11 ignores it for most constructors, and it keeps a mode
active that users do not have.
"""

import ast
import re
from collections.abc import Iterator
from operator import itemgetter

_WITH_A_DEVICE = """
    arange as_tensor asarray bartlett_window blackman_window empty empty_permuted empty_quantized
    empty_strided eye fft.fftfreq fft.rfftfreq full hamming_window hann_window kaiser_window
    linspace logspace nested.nested_tensor ones rand randint randn randperm range scalar_tensor
    sparse_bsc_tensor sparse_bsr_tensor sparse_compressed_tensor sparse_coo_tensor
    sparse_csc_tensor sparse_csr_tensor tensor tril_indices triu_indices zeros
"""
CONSTRUCTORS = {f"torch.{name}" for name in _WITH_A_DEVICE.split()}
WINDOWS = "torch.signal.windows."
ONLY_ON_THE_CPU = re.compile(r"torch\.(from_numpy|frombuffer|(Float|Double|Half|Long|Int)?Tensor)")
CUDA = re.compile(r"cuda(:\d+)?")
HOST = "cpu:0"  # the CPU, by a name that is never taken for the device under test
Position = tuple[int, int]  # a line, and a number of bytes into it
Edit = tuple[Position, Position, str]


def placed(source: str, device: str) -> str:
    """With its tensors made on `device`, an expression such as `"cuda"`. No line moves.

    A program that never names CUDA was written for one device, so its "cpu" means that one.
    """
    try:
        tree = ast.parse(source)
    except SyntaxError:  # running it will say so
        return source
    lines = source.encode().splitlines(keepends=True)
    edits = _Placer(tree, lines, device).edits(tree)
    # From the end. Of two at one place the outer call's comes first, and so ends up behind.
    for (first, start), (last, end), text in sorted(edits, key=itemgetter(0), reverse=True):
        if first == last:
            lines[first - 1] = lines[first - 1][:start] + text.encode() + lines[first - 1][end:]
    return b"".join(lines).decode()


class _Placer:
    def __init__(self, tree: ast.Module, lines: list[bytes], device: str) -> None:
        self.lines, self.device = lines, device
        self.imported = dict(_imported(tree))
        self.moves_the_cpu = not any(map(_names_cuda, ast.walk(tree)))

    def edits(self, node: ast.AST) -> Iterator[Edit]:
        # Before Python 3.12, the places of an f-string's parts are not to be trusted.
        if isinstance(node, ast.JoinedStr) or self._picks_a_device(node):
            return
        if isinstance(node, ast.Call):
            yield from self._of_a_call(node, self._name(node.func))
        for child in ast.iter_child_nodes(node):
            yield from self.edits(child)

    def _of_a_call(self, call: ast.Call, name: str) -> Iterator[Edit]:
        given = {keyword.arg: keyword.value for keyword in call.keywords}
        if name == "torch.get_default_device":
            yield _start(call), _end(call), f"torch.device({self.device})"
        elif name in CONSTRUCTORS or name.startswith(WINDOWS):
            is_positional = name == "torch.as_tensor" and len(call.args) > 2
            if not (is_positional or given.keys() & {"device", None}):
                yield self._keyword(call, "device")
            elif isinstance(value := given.get("device"), ast.Constant) and value.value is None:
                yield _start(value), _end(value), self.device
        elif name == "torch.load" and len(call.args) < 2:
            if not given.keys() & {"map_location", None}:
                yield self._keyword(call, "map_location")
        elif ONLY_ON_THE_CPU.fullmatch(name) and call.args:
            yield _end(call), _end(call), f".to({self.device})"
        takes_a_device = name == "torch.device" or "autocast" in name
        is_a_move = name.rpartition(".")[2] == "to"
        values = [*call.args, *given.values()] if takes_a_device else [given.get("device")]
        for value in values if self.moves_the_cpu and not is_a_move else ():
            if isinstance(value, ast.Constant) and value.value == "cpu":
                yield _start(value), _end(value), self.device

    def _keyword(self, call: ast.Call, name: str) -> Edit:
        line, column = _end(call)
        closing, separator = (line, column - 1), ""
        if ends := [*map(_end, call.args), *map(_end, call.keywords)]:
            tail = self._text(max(ends), closing)
            separator = " " if b"," in re.sub(rb"#.*", b"", tail) else ", "
        return closing, closing, f"{separator}{name}={self.device}"

    def _text(self, start: Position, end: Position) -> bytes:
        *whole, last = self.lines[start[0] - 1 : end[0]]
        return b"".join([*whole, last[: end[1]]])[start[1] :]

    def _name(self, node: ast.expr) -> str:
        if isinstance(node, ast.Attribute):
            return f"{self._name(node.value)}.{node.attr}"
        return self.imported.get(node.id, node.id) if isinstance(node, ast.Name) else ""

    def _picks_a_device(self, node: ast.AST) -> bool:
        contexts = [item.context_expr for item in node.items] if isinstance(node, ast.With) else []
        calls = (each for each in contexts if isinstance(each, ast.Call))
        return any(self._name(call.func) == "torch.device" for call in calls)


def _imported(tree: ast.Module) -> Iterator[tuple[str, str]]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from ((each.asname, each.name) for each in node.names if each.asname)
        elif isinstance(node, ast.ImportFrom):
            for each in node.names:
                yield each.asname or each.name, f"{node.module}.{each.name}"


def _names_cuda(node: ast.AST) -> bool:
    if isinstance(node, ast.Constant):
        return isinstance(node.value, str) and bool(CUDA.fullmatch(node.value))
    return isinstance(node, ast.Call) and getattr(node.func, "attr", "") == "cuda"


def _start(node: ast.expr) -> Position:
    return node.lineno, node.col_offset


def _end(node: ast.expr | ast.keyword) -> Position:
    return node.end_lineno or 0, node.end_col_offset or 0
