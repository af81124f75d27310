# inductor: avg_pool2d
# gradient of args[0][1, 0, 0] is 0.22222222, expected 1; allowed 0.999998093 to 1.00000191; 4 of 4 elements outside
# Exits 1 while the bug is there, and 0 once it is fixed.
import torch.nn.functional as F
import torch

torch.set_num_threads(1)  # inductor writes other loops for more

# Cut from model.pool0.


def forward(x):
    return F.avg_pool2d(x, 3, 3, 0, True)


def inputs():
    return (torch.tensor([[[1.0, 2.0]], [[3.0, 4.0]]]).requires_grad_(),)


def run(function):
    args = inputs()
    output = function(*args)
    outputs = [output]
    weights = [(torch.arange(y.numel()) % 3 + 1).reshape(y.shape).to(y) for y in outputs]
    (gradient,) = torch.autograd.grad(outputs, [args[0]], weights, materialize_grads=True)
    return gradient


expected = run(forward)
actual = run(torch.compile(forward))
torch.testing.assert_close(actual, expected)
