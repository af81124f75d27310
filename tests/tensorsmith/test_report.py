import os
import re
import shutil
from itertools import combinations

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select

from tensorsmith.__main__ import run
from tensorsmith.formats.onnx.drawing import draw
from tensorsmith.graphgen.onnx.generate import generate
from tensorsmith.graphgen.options import GraphOptions

HOSTILE = "</script><img src=x onerror=document.title='run'>"
BROWSER, DRIVER = map(shutil.which, ("chromium", "chromedriver"))
QUIET = ("gpu", "quic", "background-networking", "component-update", "sync", "dev-shm-usage")


@pytest.fixture(scope="module")
def report(tmp_path_factory, faulty):
    """Three findings, of which one has markup in its message and one in its tensors' names."""
    folder = tmp_path_factory.mktemp("report")
    for name in ("planted", "several"):
        shutil.copy(faulty(name), folder)
    (folder / "rude.py").write_text(
        f"import planted\ndef fail(model): raise RuntimeError({HOSTILE!r})\n"
        "prepare = planted.backend(fail)"
    )
    (folder / "picky.py").write_text(  # the name is part of the bug, so that reducing keeps it
        "import several\ndef prepare(model):\n"
        f"    is_named = any({HOSTILE!r} in node.output for node in model.graph.node)\n"
        "    return several.prepare(model, faults='Abs' + '+Tanh' * is_named)"
    )
    model = generate(0, 0, GraphOptions(1, ("Tanh",), ("float32",), 18)).model
    model.graph.node[0].output[0] = model.graph.output[0].name = HOSTILE
    del model.graph.output[1:]
    (folder / "seed.onnx").write_bytes(model.SerializeToString())
    flags = ["--ops=Neg,Abs,Relu", "--dtypes=float32", "--nodes=2", "--seed=1", "--jobs=1"]
    flags += [f"--corpus={folder}/seed.onnx", f"--out={folder}/c"]
    for backend, tests in [(f"{folder}/rude.py", 20), (f"{folder}/picky.py", 70)]:
        run(["fuzz", *flags, f"--backend={backend}", f"--tests={tests}"])
    assert run(["report", f"{folder}/c", f"--out={folder}/report.html"]) == 0
    return folder / "report.html"


@pytest.fixture(scope="module")
def page(report):
    if not (BROWSER and DRIVER):
        pytest.skip("chromium and chromedriver are not on the PATH; `make browser` installs them")
    options = webdriver.ChromeOptions()
    options.binary_location = BROWSER
    flags = [
        "headless",
        "no-first-run",
        "host-resolver-rules=MAP * ~NOTFOUND",
        *(f"disable-{name}" for name in QUIET),
    ]
    for flag in flags + ["no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(DRIVER)) as browser:
        browser.get(report.as_uri())
        yield browser


def shown(page, key):
    findings = page.find_elements(By.CSS_SELECTOR, "#findings > details")
    return [finding.get_attribute(f"data-{key}") for finding in findings if finding.is_displayed()]


def test_the_report_is_one_file_with_no_markup_but_its_own(report):
    text = report.read_text()
    assert "<img" not in text and text.count("</script>") == 1
    assert not re.search(r"""(src|href)=["'](?!#|data:)|url\((?!#)""", text)
    assert text.count("<svg") == 3 + 3


def test_findings_sort_and_filter_in_a_browser(page):
    hits = page.find_element(By.CSS_SELECTOR, "[data-key=hits]")
    for reverse in (False, True):
        hits.click()
        counts = list(map(int, shown(page, "hits")))
        assert counts == sorted(counts, reverse=reverse) and len(set(counts)) > 1
    Select(page.find_element(By.ID, "verdict")).select_by_visible_text("wrong")
    assert shown(page, "verdict") == ["wrong", "wrong"]
    page.find_element(By.ID, "search").send_keys("onerror")
    assert shown(page, "title") == ["Tanh"]
    assert page.find_element(By.ID, "shown").text == "1 of 3"


def test_names_and_messages_stay_text_in_a_browser(page):
    page.refresh()
    for summary in page.find_elements(By.CSS_SELECTOR, "summary.row"):
        summary.click()
    symptoms = [symptom.text for symptom in page.find_elements(By.CLASS_NAME, "symptom")]
    assert sum(HOSTILE in symptom for symptom in symptoms) == 2
    assert all(graph.size["height"] > 50 for graph in page.find_elements(By.CLASS_NAME, "graph"))
    assert page.title != "run" and page.get_log("browser") == []


def test_the_boxes_of_a_drawing_never_overlap():
    for index in range(40):
        drawing = draw(generate(0, index, GraphOptions()).model)
        assert all(box.width / 2 <= box.x <= drawing.width - box.width / 2 for box in drawing.boxes)
        for a, b in combinations(drawing.boxes, 2):
            is_beside = abs(a.x - b.x) >= (a.width + b.width) / 2
            assert is_beside or a.y + a.height <= b.y or b.y + b.height <= a.y
