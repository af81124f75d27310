"""How ONNX Runtime plans memory, splits work, and saves what it has optimised."""

from random import Random

from tensorsmith.backends.build import Build
from tensorsmith.backends.spec import Spec

# Each key's chance and values. The dear ones are rare.
SETTINGS = {
    "option.enable_mem_pattern": (0.3, ("false",)),
    "option.enable_cpu_mem_arena": (0.2, ("false",)),
    "option.session.disable_prepacking": (0.3, ("1",)),
    "option.intra_op_num_threads": (0.1, ("2", "3", "4")),
    "reload": (0.1, ("onnx", "ort")),
}
KEYS = tuple(SETTINGS)


def draw(spec: Spec, build: Build, random: Random) -> Spec:
    if spec.gpu is not None or spec.get("provider"):
        return spec  # these settings are the CPU's, and a provider's compiled nodes cannot be saved
    for key, (chance, values) in SETTINGS.items():
        if random.random() < chance:
            spec = spec.with_default(key, random.choice(values))
    return spec
