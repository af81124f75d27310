"""Each Relax operator: what it means, as ONNX nodes, and a rule that generates a call of it."""
