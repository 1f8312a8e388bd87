"""Which notebooks to run with which parameters. Everything is checked here, before any runs."""

import ast
import hashlib
import json
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from arrayaudit import paths
from arrayaudit.datasets.catalogue import expand
from arrayaudit.errors import ArrayAuditError

Parameters = dict[str, Any]
# It sums up the others, so every run ends with it.
SCORECARD = "audit/42_scorecard"


@dataclass(frozen=True)
class Step:
    """A notebook, named by its path under notebooks/ with no suffix, and what it will be given."""

    name: str
    parameters: Parameters = field(default_factory=dict)
    profile: str = ""

    @property
    def checksum(self) -> str:
        return hashlib.sha256(self.path.read_bytes()).hexdigest()[:16]

    @property
    def path(self) -> Path:
        return paths.NOTEBOOKS / f"{self.name}.ipynb"

    @property
    def datasets(self) -> list[str]:
        return self.parameters.get("datasets", [])


def notebooks() -> list[str]:
    """The numbered notebooks, in running order."""
    found = [*paths.NOTEBOOKS.glob("[0-9]*.ipynb"), *paths.NOTEBOOKS.glob("[!.]*/[0-9]*.ipynb")]
    in_order = sorted(found, key=lambda path: path.name)
    return [path.relative_to(paths.NOTEBOOKS).with_suffix("").as_posix() for path in in_order]


def code_cells(notebook: str) -> list[tuple[str, set[str]]]:
    """Each one's source and tags."""
    cells = json.loads(Step(notebook).path.read_bytes())["cells"]
    return [
        ("".join(cell["source"]), set(cell["metadata"].get("tags", [])))
        for cell in cells
        if cell["cell_type"] == "code"
    ]


def defaults(notebook: str) -> Parameters:
    """The assignments in a notebook's ``parameters`` cell."""
    sources = [source for source, tags in code_cells(notebook) if "parameters" in tags]
    return {
        ast.unparse(statement.targets[0]): ast.literal_eval(statement.value)
        for statement in ast.parse("\n".join(sources)).body
        if isinstance(statement, ast.Assign)
    }


def plan(
    profile: str,
    only: Sequence[str] = (),
    datasets: Sequence[str] = (),
    overrides: Mapping[str, Any] | None = None,
) -> list[Step]:
    """``datasets`` replaces the profile's choice, wherever some profile lists them."""
    profiles, known = _profiles(), {name: defaults(name) for name in notebooks()}
    _require("profile", [profile], profiles)
    for settings in profiles.values():
        _require("notebook in profiles.toml", settings, known)
        for name, parameters in settings.items():
            _check_parameters(name, parameters, known[name])
    only = [Path(name).stem for name in only]
    _require("notebook or folder", only, [part for name in known for part in name.split("/")])
    chosen = [
        name for name in known if not only or set(name.split("/")) & set(only) or name == SCORECARD
    ]
    _require("parameter", overrides or {}, [key for name in chosen for key in known[name]])
    wanted = expand(datasets)

    steps = []
    for name in chosen:
        given = {key: value for key, value in (overrides or {}).items() if key in known[name]}
        _check_parameters(name, given, known[name])
        parameters = known[name] | profiles[profile].get(name, {}) | given
        if "datasets" in parameters:
            parameters["datasets"] = expand(parameters["datasets"])
        if wanted and "datasets" in parameters:
            settings_of = [known[name], *(each.get(name, {}) for each in profiles.values())]
            suitable = expand(
                dataset for each in settings_of for dataset in each.get("datasets", [])
            )
            parameters["datasets"] = [dataset for dataset in wanted if dataset in suitable]
        if parameters.get("datasets") != []:
            steps.append(Step(name, parameters, profile))
    if unused := [name for name in wanted if all(name not in step.datasets for step in steps)]:
        raise ArrayAuditError(f"None of the chosen notebooks runs on {', '.join(unused)}.")
    return steps


def _profiles() -> dict[str, dict[str, Parameters]]:
    try:
        return tomllib.loads((paths.NOTEBOOKS / "profiles.toml").read_text(encoding="utf-8"))
    except tomllib.TOMLDecodeError as error:
        raise ArrayAuditError(f"profiles.toml: {error}") from error


def _check_parameters(notebook: str, given: Parameters, known: Parameters) -> None:
    _require(f"parameter of {notebook}", given, known)
    for name, value in given.items():
        if not _is_like(value, known[name]):
            raise ArrayAuditError(
                f"{notebook}: {name} must be a value like {json.dumps(known[name])}, not {value!r}."
            )
    expand(given.get("datasets", []))


def _is_like(value: Any, default: Any) -> bool:
    if isinstance(default, list) and isinstance(value, list):
        return bool(value) and all(_is_like(item, default[0]) for item in value)
    return type(value) is type(default) or (type(value), type(default)) == (int, float)


def _require(kind: str, names: Iterable[str], valid: Iterable[str]) -> None:
    choices = list(dict.fromkeys(valid))
    for name in names:
        if name not in choices:
            raise ArrayAuditError(f"Unknown {kind}: {name!r}. Valid ones: {', '.join(choices)}.")
