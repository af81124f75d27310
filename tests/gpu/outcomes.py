"""A pytest plugin that writes each test's outcome as it comes, so that a killed run has them."""

import json
import os
from pathlib import Path

_outcomes = {}


def pytest_collection_finish(session):
    _note({item.name: "did not start" for item in session.items})


def pytest_runtest_logstart(nodeid):
    _note({_name(nodeid): "did not finish"})


def pytest_runtest_logreport(report):
    if report.when == "call" or not report.passed:
        _note({_name(report.nodeid): report.outcome})


def _name(nodeid):
    return nodeid.partition("::")[2]


def _note(news):
    _outcomes.update(news)
    file = Path(os.environ["OUTCOMES_FILE"])
    file.with_suffix(".new").write_text(json.dumps(_outcomes, indent=1))
    file.with_suffix(".new").replace(file)
