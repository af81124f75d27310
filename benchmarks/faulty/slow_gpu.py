"""ONNX Runtime, pretending to be a slow compiler for a GPU that fails in a tenth of its runs."""

import time
import zlib

import onnxruntime

START_S, COMPILE_S = 3.0, 0.3

time.sleep(START_S)


def supports_device(device):
    return True


class prepare:
    def __init__(self, model, device="CPU"):
        options, serialised = onnxruntime.SessionOptions(), model.SerializeToString()
        options.intra_op_num_threads, options.log_severity_level = 1, 4
        try:
            self.session = onnxruntime.InferenceSession(serialised, options)
        except Exception as error:
            raise NotImplementedError(str(error)) from error
        self.fails = len(model.graph.node) > 1 and zlib.crc32(serialised) % 10 == 0
        time.sleep(COMPILE_S)

    def run(self, inputs):
        if self.fails:
            raise RuntimeError("CUDA error: invalid configuration argument")
        names = [x.name for x in self.session.get_inputs()]
        return self.session.run(None, dict(zip(names, inputs, strict=True)))
