"""ONNX Runtime, with an Add that reads an Erf turned into a Sub."""

import onnxruntime


class prepare:
    def __init__(self, model):
        erfs = {node.output[0] for node in model.graph.node if node.op_type == "Erf"}
        for node in model.graph.node:
            if node.op_type == "Add" and erfs.intersection(node.input):
                node.op_type = "Sub"
        options = onnxruntime.SessionOptions()
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.intra_op_num_threads = 1
        self.session = onnxruntime.InferenceSession(model.SerializeToString(), options)

    def run(self, inputs):
        names = [value.name for value in self.session.get_inputs()]
        return self.session.run(None, dict(zip(names, inputs, strict=True)))
