"""Switches of dynamo's own, which a program sets at its top."""

from .blocks import definition
from .builder import PythonBuilder

# With each, what it opens.
SWITCHES = {
    "capture_scalar_outputs": """int: <tensor>.long().`sum max`().item()
        index: <tensor>.long().sum().item() % 2
        bool: (<tensor> > <int>).any().item()
        list[int]: <tensor>.long().flatten().tolist()""",
    "nested_graph_breaks": "T: uncompiled(<T>)\ndo: torch._dynamo.graph_break()",
    "trace_autograd_ops": "do: (<@tensor> * <int>).sum().backward()",
}


@definition("settings", 1, nested=0)
def switch(b: PythonBuilder) -> str:
    name = b.one_of(*SWITCHES, "capture_scalar_outputs")
    b.learn(SWITCHES[name])
    return f"torch._dynamo.config.{name} = True"
