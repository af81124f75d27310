"""A suite's run as JUnit XML. A known failure is a skipped test, as an expected failure is."""

import re
import shlex
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from xml.etree import ElementTree as xml

from tensorsmith.regress.runner import Change, Run
from tensorsmith.regress.suite import Suite

_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
ELEMENTS = {Change.NEW: "failure", Change.KNOWN: "skipped", Change.UNDECIDED: "skipped"}


def junit(suite: Suite, runs: Sequence[Run], unreadable: Mapping[Path, str]) -> bytes:
    counts = Counter(ELEMENTS.get(run.change) for run in runs)
    root = xml.Element("testsuites")
    tests = _add(
        root,
        "testsuite",
        name=suite.folder.resolve().name,
        tests=len(runs) + len(unreadable),
        failures=counts["failure"],
        errors=len(unreadable),
        skipped=counts["skipped"],
        time=f"{sum(run.seconds for run in runs):.3f}",
    )
    for run in runs:
        name, backend = suite.name_of(run.entry.folder), run.now.backend
        test = _add(tests, "testcase", classname=backend, name=name, time=f"{run.seconds:.3f}")
        if run.change in ELEMENTS:
            element = _add(test, ELEMENTS[run.change], type=run.now.verdict, message=run.in_words())
            flags = shlex.join([str(run.entry.folder), f"--backend={backend}"])
            lines = [run.entry.title, run.in_words(), f"tensorsmith check {flags}", run.detail]
            element.text = _NOT_XML.sub("?", "\n".join(filter(None, lines)))
        elif run.change is Change.FIXED or run.stale:
            _add(test, "system-out").text = _NOT_XML.sub("?", run.in_words())
    for folder, problem in unreadable.items():
        test = _add(tests, "testcase", classname="suite", name=suite.name_of(folder))
        _add(test, "error", message=problem)
    xml.indent(root)
    data: bytes = xml.tostring(root, "utf-8", xml_declaration=True)
    return data + b"\n"


def _add(parent: xml.Element, tag: str, **attributes: object) -> xml.Element:
    return xml.SubElement(
        parent, tag, {k: _NOT_XML.sub("?", str(v)) for k, v in attributes.items()}
    )
