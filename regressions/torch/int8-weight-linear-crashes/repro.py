# post_grad_passes: to → linear → mul
# killed by SIGSEGV
# Exits 1 while the bug is there, and 0 once it is fixed.
import subprocess
import sys

if __name__ == "__main__" and "--child" not in sys.argv:  # so that a crash or a hang is exit 1
    child = subprocess.run([sys.executable, __file__, "--child"], timeout=420)
    sys.exit(child.returncode if child.returncode in (0, 125) else 1)
# Any other failure exits 125, which `git bisect run` skips.
sys.excepthook = lambda *e: sys.__excepthook__(*e) or sys.exit(125)
import torch
import torch.nn.functional as F

torch._inductor.config.fx_graph_cache = False  # or another run's code may be used


def forward(x, y, z):
    return F.linear(x, z.to(torch.bfloat16)) * y


def inputs():
    x = torch.arange(1.0, 9.0, dtype=torch.bfloat16).reshape(2, 2, 2)
    y = torch.tensor([11.0, 12.0], dtype=torch.bfloat16)
    z = torch.tensor([[21, 22], [23, 24]], dtype=torch.int8)
    return x, y, z


# The bug is gone with: options={'use_post_grad_passes': False}
torch.compile(forward)(*inputs())
