"""The project's own notebooks and profiles."""

import re
import tomllib

import nbformat
import pytest
from nbclient import NotebookClient

from arrayaudit import paths
from arrayaudit.cli import main
from arrayaudit.runner.plan import Step, defaults, notebooks, plan

SMALL = {
    "runs": 2,
    "folds": 2,
    "repeats": 1,
    "budgets": [20, 60],
    "equal_budget": 100,
    "sizes": [1, 3],
}


@pytest.mark.parametrize("profile", ["quick", "standard", "paper"])
def test_each_profile_runs_every_notebook(profile):
    assert [step.name for step in plan(profile)] == notebooks()


@pytest.mark.parametrize("name", notebooks())
def test_a_notebook_is_stored_clean_with_its_quick_parameters(name):
    notebook = nbformat.read(Step(name, {}).path, as_version=4)
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in notebook.cells)
    assert f'Report("{name}"' in "".join(cell.source for cell in notebook.cells)
    quick = tomllib.loads((paths.NOTEBOOKS / "profiles.toml").read_text())["quick"]
    assert quick.get(name, defaults(name)) == defaults(name)


@pytest.mark.parametrize("name", [name for name in notebooks() if "datasets" in defaults(name)])
def test_a_notebook_runs_on_a_bundled_set(name, common_folder):
    out = common_folder / "notebooks"  # so that they share their folds, as in a real run
    (step,) = plan("quick", only=[name])
    bundled = [dataset for dataset in step.datasets if dataset in ("SRBCT", "Colon")]
    if not bundled:
        pytest.skip("it runs on no bundled set")
    small = [f"--set={key}={value}" for key, value in SMALL.items() if key in step.parameters]
    assert (
        main(["reproduce", f"--only={name}", f"--datasets={bundled[0]}", f"--out={out}", *small])
        == 0
    )

    assert list((out / "tables" / name).glob("*.csv"))
    assert list((out / "figures" / name).glob("*.png"))
    executed = nbformat.read(out / "notebooks" / f"{name}.ipynb", as_version=4)
    outputs = [output for cell in executed.cells for output in cell.get("outputs", [])]
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []
    prose = " ".join(output.get("data", {}).get("text/markdown", "") for output in outputs)
    assert not re.search(r"\bnan\b", prose)


@pytest.mark.parametrize("name", [name for name in notebooks() if "datasets" not in defaults(name)])
def test_a_notebook_runs_by_itself_from_its_own_folder(name):
    path = Step(name, {}).path
    NotebookClient(
        nbformat.read(path, as_version=4), resources={"metadata": {"path": path.parent}}
    ).execute()
    assert list((paths.run_folder() / "lab" / "figures" / name).glob("*.png"))
