"""The flags that several commands share, and how their values are read."""

import re
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option

SECONDS = {"": 1, "s": 1, "m": 60, "h": 3600, "d": 86400}
BYTES = {"k": 2**10, "": 2**20, "m": 2**20, "g": 2**30, "t": 2**40}
LARGEST_SEED = 2**63 - 1


def duration(text: str) -> float:
    part = r"(\d+\.?\d*|\.\d+)\s*(?:([smhd])(?:ec|in)?)?\s*"
    written = text.strip().lower()
    if len(written) < 40 and re.fullmatch(rf"(?:{part}){{1,4}}", written):
        seconds = sum(float(n) * SECONDS[unit] for n, unit in re.findall(part, written))
        if seconds > 0:
            return seconds
    raise BadParameter(f"{text!r} is not a length of time, such as 90s, 10m or 1h30m.")


def size(text: str) -> int:
    found = re.fullmatch(r"(\d+(?:\.\d+)?)\s*(?:([kmgt])i?b?)?", text.strip().lower())
    count = int(float(found[1]) * BYTES[found[2] or ""]) if found else 0
    if not 0 < count <= 16 * BYTES["t"]:
        raise BadParameter(f"{text!r} is not a size, such as 512M or 8G; a bare number is MiB.")
    return count


def short_duration(text: str) -> float:
    units = {"us": 1e-6, "\N{MICRO SIGN}s": 1e-6, "ms": 1e-3, "s": 1.0}
    found = re.fullmatch(r"(\d{1,9}(?:\.\d*)?|\.\d+)\s*(\D+)", text.strip().lower())
    if not (found and found[2] in units and float(found[1])):
        raise BadParameter(f"{text!r} is not a length of time with its unit, such as 50us or 2ms.")
    return float(found[1]) * units[found[2]]


def ratio(text: str) -> float:
    if not (re.fullmatch(r"\d{1,6}(\.\d*)?", text.strip()) and float(text) > 1):
        raise BadParameter(f"{text!r} is not a ratio above 1, such as 1.2 for 20% slower.")
    return float(text)


SPEC_HELP = "NAME[:LEVEL][,key=value...]: onnxruntime, tvm, torch, or your own file.py or module."
Backends = Annotated[
    list[str], Option("--backend", metavar="SPEC", help=f"{SPEC_HELP} Repeat it for several.")
]
SomeBackends = Annotated[
    list[str] | None,
    Option("--backend", metavar="SPEC", help=f"{SPEC_HELP} Default: those that are installed."),
]
FindingsBackends = Annotated[
    list[str] | None,
    Option("--backend", metavar="SPEC", help=f"{SPEC_HELP} Default, for a finding: its own."),
]
Timeout = Annotated[
    float | None,
    Option(parser=duration, metavar="TIME", help="For one test. Default: the back end's own."),
]
Memory = Annotated[
    int | None, Option(parser=size, metavar="SIZE", help="Resident, for one worker. Default: 4G.")
]
Json = Annotated[bool, Option("--json", help="Print one JSON object a line, and nothing else.")]
CampaignFolder = Annotated[Path, Argument(metavar="DIR", help="A campaign's folder.")]

Inputs = Annotated[
    Path | None, Option(metavar="FILE", help="The inputs, as .npz or .json. Default: the case's.")
]
Shapes = Annotated[
    list[str] | None,
    Option("--shape", metavar="NAME=1x3x224x224", help="The shape of an input to be generated."),
]

Expected = Annotated[
    Path | None, Option(metavar="FILE", help="Judge by these outputs: .npz, .json or .pb.")
]
Reference = Annotated[str | None, Option(metavar="SPEC", help="Judge by this back end's outputs.")]
Rtol = Annotated[
    float | None, Option(metavar="R", help="As in allclose, in place of the envelope.")
]
Atol = Annotated[
    float | None, Option(metavar="A", help="Likewise. One given alone leaves the other 0.")
]

Threshold = Annotated[
    float | None,
    Option(parser=ratio, metavar="RATIO", help="For a slowdown. Default: 1.1; in a campaign, 1.5."),
]
Floor = Annotated[
    float | None,
    Option(
        parser=short_duration,
        metavar="TIME",
        help="The least slowdown that counts. Default: 20us; in a campaign, 100us.",
    ),
]
TlsFile = Annotated[Path | None, Option(metavar="FILE", help="For --cluster, as Dask takes it.")]

Ops = Annotated[str | None, Option(metavar="A,B", help="Only these operators.")]
Dtypes = Annotated[str | None, Option(metavar="a,b", help="Only these dtypes, such as float16.")]
ExcludeOps = Annotated[str | None, Option(metavar="A,B", help="None of these operators.")]
ExcludeDtypes = Annotated[str | None, Option(metavar="a,b", help="None of these dtypes.")]
Opset = Annotated[int | None, Option(metavar="V", help="Default: random for each graph.")]
Special = Annotated[bool, Option("--special", help="Put NaN and infinities among the inputs.")]
Undefined = Annotated[
    bool, Option("--undefined", help="Keep nodes whose results the specification leaves open.")
]
Invalid = Annotated[
    bool, Option("--invalid", help="Graphs with one constraint broken: they must be refused.")
]
