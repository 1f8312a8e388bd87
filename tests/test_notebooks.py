"""The project's own notebooks and profiles, and a small run of them on the bundled sets."""

import re
import shutil
import tomllib
from urllib.parse import urldefrag

import nbformat
import pandas as pd
import pytest
from nbclient import NotebookClient
from playwright.sync_api import sync_playwright

from arrayaudit import paths
from arrayaudit.cli import main
from arrayaudit.reporting.claims import claims, papers
from arrayaudit.reporting.scorecard import read_findings
from arrayaudit.reporting.site.samples import sample_tables
from arrayaudit.runner.plan import Step, defaults, notebooks, plan

SMALL = {"runs": 2, "folds": 2, "budgets": [20, 60], "equal_budget": 100, "sizes": [1, 3]}
ON_BUNDLED = [step.name for step in plan("quick", datasets=["SRBCT", "Colon"])]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    out = tmp_path_factory.mktemp("run")
    small = [f"--set={key}={value}" for key, value in SMALL.items()]
    assert main(["reproduce", "--datasets=SRBCT,Colon", "--jobs=1", f"--out={out}", *small]) == 0
    return out


@pytest.mark.parametrize("profile", ["quick", "standard", "paper"])
def test_each_profile_runs_every_notebook(profile):
    assert [step.name for step in plan(profile)] == notebooks()


@pytest.mark.parametrize("name", [*notebooks(), "your_data"])
def test_a_notebook_is_stored_clean_with_its_quick_parameters(name):
    notebook = nbformat.read(Step(name).path, as_version=4)
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in notebook.cells)
    assert name == "your_data" or f'Report("{name}"' in "".join(c.source for c in notebook.cells)
    quick = tomllib.loads((paths.NOTEBOOKS / "profiles.toml").read_text())["quick"]
    assert quick.get(name, defaults(name)) == defaults(name)


@pytest.mark.parametrize("name", ON_BUNDLED)
def test_a_notebook_runs_cleanly(name, run):
    assert list((run / "figures" / name).glob("*.png"))
    executed = nbformat.read(run / "notebooks" / f"{name}.ipynb", as_version=4)
    outputs = [output for cell in executed.cells for output in cell.get("outputs", [])]
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []
    prose = " ".join(output.get("data", {}).get("text/markdown", "") for output in outputs)
    assert not re.search(r"\bnan\b", prose)


def test_a_notebook_runs_by_itself_from_its_own_folder():
    step = Step("gsp/10_how_it_works")
    notebook = nbformat.read(step.path, as_version=4)
    NotebookClient(notebook, resources={"metadata": {"path": step.path.parent}}).execute()
    assert list((paths.run_folder() / "lab" / "figures" / step.name).glob("*.png"))


def test_the_run_verifies(run, capsys):
    assert main(["verify", str(run)]) == 0, capsys.readouterr().out
    assert "other tables" not in capsys.readouterr().out


def test_each_claim_is_measured_by_the_notebook_that_it_names(run):
    measured = {
        (claim, path.parent.relative_to(run / "evidence").as_posix())
        for path in run.rglob("findings.csv")
        for claim in pd.read_csv(path)["claim"]
    }
    assert measured <= {(name, claim.notebook) for name, claim in claims().items()}
    findings = read_findings(run)
    for name, claim in claims().items():
        if claim.statements:
            assert set(findings.loc[findings["claim"] == name, "row"]) <= set(claim.statements)


def test_a_page_of_samples_keeps_two_experiments_on_one_method_apart(run):
    (table,) = sample_tables(run / "evidence/gsp/13_gep_pso_ga/predictions.csv.gz").values()
    assert [column[0] for column in table.columns if column[1:3] == ("GSP", "leak-free")] == [
        "1",
        "2",
    ]
    stored = pd.read_csv(run / "tables/gsp/13_gep_pso_ga/mean_accuracy.csv", index_col=0)
    assert table.accuracy[:4] == [f"{figure:.1f}" for figure in stored["as published"]]


def test_each_table_and_figure_of_the_papers_is_rebuilt(run):
    stems = [stem for paper in papers().values() for stem in paper["exhibits"].values()]
    absent = [stem for stem in stems if not list(run.glob(f"{stem}.*"))]
    assert {stem.split("/", 1)[1].rsplit("/", 1)[0] for stem in absent} <= set(notebooks()) - set(
        ON_BUNDLED
    )
    listed = re.findall(r"file: reports/run/(\S+)\.\w+", (paths.ROOT / "codecheck.yml").read_text())
    assert set(stems) <= set(listed)


@pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not installed")
def test_the_site_opens_offline_in_a_narrow_window(run):
    home = (run / "index.html").as_uri()
    waiting, anchors, links, requested = [home], {}, set(), []
    with sync_playwright() as browsers:
        browser = browsers.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 375, "height": 700}, offline=True)
        page.on("request", lambda request: requested.append(request.url))
        while waiting:
            if (address := waiting.pop()) in anchors:
                continue
            page.goto(address)
            assert page.evaluate("document.documentElement.scrollWidth") <= 375, address
            assert page.evaluate("[...document.images].every(i => i.naturalWidth && i.alt)"), (
                address
            )
            assert page.evaluate("getComputedStyle(document.body).margin") == "0px", address
            anchors[address] = page.evaluate(
                "[...document.querySelectorAll('[id]')].map(e => e.id)"
            )
            found = set(map(urldefrag, page.evaluate("[...document.links].map(a => a.href)")))
            links |= found
            waiting += [link.url for link in found if link.url.endswith(".html")]
        page.goto(home)
        row = page.locator("tr", has_text="SRBCT").first
        assert "reproduced" in row.locator(".verdict").inner_text()
        row.get_by_text("samples").click()
        page.wait_for_url("**/site/predictions/gsp/11_results.html#SRBCT")
        assert page.locator(".samples tr").count() == 2 + 83

    files = {path.as_uri() for path in run.rglob("*")}
    assert set(anchors) == {file for file in files if file.endswith(".html")}
    assert {*requested, *(link.url for link in links)} <= files
    assert [
        link for link in links if link.fragment and link.fragment not in anchors[link.url]
    ] == []
