"""The wheel, installed outside the checkout."""

import ast
import os
import re
import subprocess
import sys
import zipfile
from importlib import metadata

from arrayaudit import load_dataset, paths


def test_the_commands_work_from_a_wheel(tmp_path):
    def run(*command, cwd=tmp_path):
        environment = {k: v for k, v in os.environ.items() if k != "ARRAYAUDIT_OUT"} | {
            "PYTHONPATH": str(tmp_path / "site")
        }
        done = subprocess.run(
            [sys.executable, *command], cwd=cwd, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    run("-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path, cwd=paths.ROOT)
    (wheel,) = tmp_path.glob("*.whl")
    assert not [
        name
        for name in zipfile.ZipFile(wheel).namelist()
        if "downloads" in name or "reports/" in name
    ]
    run("-m", "pip", "install", "--quiet", "--no-deps", "--no-index", "--target", "site", wheel)
    assert str(tmp_path) in run("-c", "from arrayaudit import paths; print(paths.NOTEBOOKS)")

    command, colon = tmp_path / "site" / "bin" / "arrayaudit", load_dataset("Colon")
    run(command, "reproduce", "--only", "01_datasets", "--datasets", "Colon")
    assert (
        "ensemble.genes,Colon,2000,2000,,reproduced"
        in (tmp_path / "reports/run/tables/audit/42_scorecard/scorecard.csv").read_text()
    )
    colon.X.iloc[:, :200].join(colon.y).to_csv(tmp_path / "colon.csv")
    run(command, "analyze", "colon.csv", "--labels", "class", "--out", "out")
    assert len(run(command, "predict", "out", "colon.csv").splitlines()) == 63


def test_every_import_is_a_declared_dependency():
    def name(text):
        return re.split(r"[^\w-]", text)[0].lower().replace("_", "-")

    imported = set()
    for path in paths.PACKAGE.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                imported.add((getattr(node, "module", None) or node.names[0].name).split(".")[0])
    declared, owners = (
        set(map(name, metadata.requires("arrayaudit"))),
        metadata.packages_distributions(),
    )
    outside = imported - set(sys.stdlib_module_names) - {"arrayaudit"}
    assert {module for module in outside if not declared & set(map(name, owners[module]))} == set()


def test_help_imports_nothing_heavy():
    code = "import sys, arrayaudit.cli as cli; cli._parser(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "pandas", "sklearn", "papermill"} & set(loaded)
