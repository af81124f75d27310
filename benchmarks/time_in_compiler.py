"""How much of a campaign's CPU time is spent inside the compiler?

python benchmarks/time_in_compiler.py DIR --backend tvm --time 5m --jobs 1

DIR is the new campaign, and the rest goes to `fuzz`. The whole is what the kernel counts for every
process of the command, so start-up and the coordinator count against the compiler.
"""

import json
import resource
import subprocess
import sys

TENSORSMITH = [sys.executable, "-m", "tensorsmith"]


def main():
    folder, *flags = sys.argv[1:]
    subprocess.run([*TENSORSMITH, "fuzz", *flags, "--out", folder])
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    whole = usage.ru_utime + usage.ru_stime
    status = json.loads(subprocess.check_output([*TENSORSMITH, "status", folder, "--json"]))
    inside, own = status["compiler_cpu_s"], status["own_cpu_s"]
    print(
        f"{inside / whole:.1%} of {whole:.0f} CPU seconds in the compiler, {own / whole:.1%} in "
        f"the jobs, and {1 - (inside + own) / whole:.1%} in start-up and the coordinator"
    )


if __name__ == "__main__":
    main()
