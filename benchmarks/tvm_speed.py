"""What a test costs on TVM, and how many Relax programs it takes."""

from benchmarks.figure import Figure, Figures, Setting
from tensorsmith.backends.compiler import parse_spec
from tensorsmith.backends.outcome import Status
from tensorsmith.backends.runner.workers import Workers
from tensorsmith.graphgen.onnx.generate import generate
from tensorsmith.graphgen.options import GraphOptions
from tensorsmith.graphgen.relax.generate import generate as generate_relax

QUICK = "tvm:default,llvm=0,asserts=on-failure"
ROUTES = {
    "linked": QUICK,
    "on the JIT": f"{QUICK},env.PATH=",  # so that no linker is found
    "with default settings": "tvm:default",
}


def tvm_speed(setting: Setting) -> Figures:
    """CPU time in a warm worker, for the same ten-node programs in turns. Most of a campaign's
    tests are linked with `ld.gold` at LLVM's opt-level 0; its baselines are the same settings on
    TVM's JIT, and TVM's own settings."""
    count, options = setting.scaled(300), GraphOptions(dtypes=("float32", "int64"))
    seconds, refused = dict.fromkeys(ROUTES, 0.0), 0
    with Workers() as workers:
        for index in range(count // 2):
            case = generate(0, index, options, max_opset=21)
            if workers.run(case, parse_spec(QUICK)).status is Status.RAN:
                for name, spec in ROUTES.items():
                    seconds[name] += workers.run(case, parse_spec(spec)).cpu_s
        for index in range(count):
            program = generate_relax(0, index, GraphOptions())
            refused += workers.run(program, parse_spec(QUICK)).status is Status.REFUSED
    for name in [*ROUTES][1:]:
        ratio = seconds[name] / (seconds["linked"] or 1)
        yield Figure("tests a CPU-second, linked", f"{ratio:.2f} times", f"{name}: 1")
    yield Figure("Relax programs that are refused", f"{refused} of {count}")
