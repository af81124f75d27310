import json
import shutil
from dataclasses import replace

import pytest

from tensorsmith import display
from tensorsmith.__main__ import run
from tensorsmith.campaign.store.reader import Campaign
from tensorsmith.finding import BugVariant, Suspect, finding_in
from tensorsmith.report.page import page
from tensorsmith.report.sarif import sarif
from tensorsmith.triage.repro.folder import edited_in
from tensorsmith.triage.repro.variants import write_variants

VARIANTS = (
    BugVariant("0a", "crash", "Abs on <int8>", "signal 11"),
    BugVariant("0b", "wrong", "Neg on int8", "out[0] is 1"),
)
SUSPECTS = (
    Suspect("pkg/fold.py", 12, "fold", "    if a < b:\n        pass"),
    Suspect("", 0, "Fuse"),
)


@pytest.fixture(scope="module")
def campaigns(tmp_path_factory, faulty):
    folder = tmp_path_factory.mktemp("drafts")
    flags = ["--ops=Neg,Abs", "--dtypes=float32", "--nodes=2", "--jobs=1", "--tests=10"]
    for seed in "12":
        backend = f"--backend={faulty('wrong')}"
        assert run(["fuzz", backend, *flags, f"--seed={seed}", f"--out={folder}/{seed}"]) == 1
    return folder / "1", folder / "2"


@pytest.fixture
def folder(campaigns, tmp_path):
    return shutil.copytree(min((campaigns[0] / "findings").iterdir()), tmp_path / "finding")


def test_variants_are_listed_anew_each_time(folder):
    first = (folder / "issue.md").read_text()
    write_variants(folder, VARIANTS[1:])
    write_variants(folder, VARIANTS)
    description, _ = (folder / "issue.md").read_text().split("### To reproduce")
    assert description.count("Neg on int8 (wrong)") == 1 and r"Abs on \<int8\>" in description
    assert finding_in(folder).variants == VARIANTS and edited_in(folder) == []
    write_variants(folder, ())
    assert (folder / "issue.md").read_text() == first


def test_variants_leave_an_edited_draft_alone(folder):
    (folder / "issue.md").write_text("my own words")
    write_variants(folder, VARIANTS)
    assert (folder / "issue.md").read_text() == "my own words"
    assert finding_in(folder).variants == VARIANTS and edited_in(folder) == ["issue.md"]


def test_every_view_shows_suspects_variants_and_the_owner(campaigns, monkeypatch, capfd):
    with Campaign(campaigns[0]) as campaign:
        found = campaign.read_findings()[0]
        finding = replace(found, suspects=SUSPECTS, variants=VARIANTS, owner="helperlib")
        monkeypatch.setattr(Campaign, "read_findings", lambda _: [finding])
        capfd.readouterr()
        display.show_findings(campaign, as_json=True)
        assert json.loads(capfd.readouterr().out)["suspects"] == [
            {"file": "pkg/fold.py", "line": 12, "function": "fold"},
            {"file": "", "line": 0, "function": "Fuse"},
        ]
        display.show_findings(campaign, as_json=False)
        views = [capfd.readouterr().out, page(campaign), json.dumps(sarif(campaign))]
        (result,) = sarif(campaign)["runs"][0]["results"]
    for view in views:
        assert all(words in view for words in ("pkg/fold.py", "helperlib", "Abs on "))
    assert "if a &lt; b:" in views[1]
    assert result["locations"][0]["physicalLocation"]["region"] == {"startLine": 12}
    assert result["relatedLocations"] == []


def test_a_long_list_ends_with_the_worst(campaigns, monkeypatch, capfd):
    with Campaign(campaigns[0]) as campaign:
        found = campaign.read_findings()[0]
        flaky = [replace(found, id=f"f{n}", marks=("flaky",)) for n in range(display.WORST)]
        crash = replace(found, id="worst", title="Z", verdict="crash", evidence={})
        monkeypatch.setattr(Campaign, "read_findings", lambda _: [*flaky, crash])
        capfd.readouterr()
        display.show_findings(campaign, as_json=False)
    heading, *rows = capfd.readouterr().out.strip().splitlines()[-1 - display.WORST :]
    assert heading.startswith("The worst of 6 open findings") and rows[0].split()[0] == "worst"


def test_plots_still_rise_after_a_merge(campaigns, tmp_path):
    assert run(["merge", *map(str, campaigns), f"--out={tmp_path}/both"]) in (0, 1)
    curves = []
    for folder in (*campaigns, tmp_path / "both"):
        with Campaign(folder) as campaign:
            curves.append([point["features"] for point in campaign.reach().growth])
    *parts, whole = curves
    assert whole == sorted(whole) and whole[-1] > max(part[-1] for part in parts)
