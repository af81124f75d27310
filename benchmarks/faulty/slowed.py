"""ONNX Runtime, doing each call's work `work=` times over: 1.25 plants a slowdown of 25%."""

import time

import onnxruntime

KEYS = ("work",)


class prepare:
    def __init__(self, model, work="1"):
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self.session = onnxruntime.InferenceSession(model.SerializeToString(), options)
        self.names, self.extra = [x.name for x in self.session.get_inputs()], float(work) - 1

    def run(self, inputs):
        started = time.thread_time()
        outputs = self.session.run(None, dict(zip(self.names, inputs, strict=True)))
        end = (now := time.thread_time()) + self.extra * (now - started)
        while time.thread_time() < end:
            pass
        return outputs
