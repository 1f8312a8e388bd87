"""A run's site: the scorecard, a map of the papers, the notebooks, predictions and provenance."""

import re
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import Any

import nbformat
import pandas as pd

from arrayaudit.datasets.catalogue import studies
from arrayaudit.evaluation.ledger import PREDICTIONS
from arrayaudit.paths import write_atomically
from arrayaudit.reporting.claims import VERDICTS, papers
from arrayaudit.reporting.scorecard import tally
from arrayaudit.reporting.site.pages import notebook_html, render, style_sheet
from arrayaudit.reporting.site.samples import sample_tables

Made = Mapping[str, dict[str, Any]]


def build_site(run: Path, notebooks: Made, target: Path) -> None:
    """Write index.html and site/ in ``target``, for the run whose provenance is ``notebooks``."""
    files = [file for made in notebooks.values() for file in made["files"]]

    def page(path: str, template: str, **content: Any) -> None:
        write_atomically(target / path, render(template, root=_way_up(path), **content))

    titles, scored = {}, {}
    for name, made in notebooks.items():
        notebook = nbformat.read(run / "notebooks" / f"{name}.ipynb", as_version=4)
        first = notebook.cells[0]
        titles[name] = first.source.splitlines()[0][2:] if first.cell_type == "markdown" else name
        about = {"title": titles[name], "name": name}
        if (table := f"evidence/{name}/{PREDICTIONS}") in files:
            scored[name] = tables = sample_tables(run / table)
            page(f"site/predictions/{name}.html", "predictions.html", tables=tables, **about)
        path = f"site/notebooks/{name}.html"
        body = _without_dead_links(notebook_html(notebook, _way_up(path)), name, notebooks)
        outputs = _by_stem([file for file in made["files"] if not file.startswith("notebooks/")])
        page(path, "notebook.html", body=body, outputs=outputs, scored=name in scored, **about)

    page(
        "index.html", "scorecard.html", title="Scorecard", **_scorecard(run, files, titles, scored)
    )
    page("site/map.html", "map.html", title="Map", papers=papers(), outputs=_by_stem(files))
    page("site/notebooks.html", "notebooks.html", title="Notebooks", titles=titles, scored=scored)
    page("site/provenance.html", "provenance.html", title="Provenance", notebooks=notebooks)
    write_atomically(target / "site" / "style.css", style_sheet())


def _way_up(path: str) -> str:
    return "../" * path.count("/")


def _without_dead_links(html: str, name: str, notebooks: Made) -> str:
    """A link to a notebook that this run lacks goes to the list of those that it has."""
    listing = _way_up(f"notebooks/{name}") + "notebooks.html"
    return re.sub(
        r'href="([\w/]+)\.html"',
        lambda link: link[0] if link[1] in notebooks else f'href="{listing}"',
        html,
    )


def _by_stem(files: list[str]) -> dict[str, dict[str, str]]:
    """Each output's files, by their endings."""
    outputs: dict[str, dict[str, str]] = {}
    for file in files:
        stem, _, ending = file.partition(".")
        outputs.setdefault(stem, {})[ending] = file
    return outputs


def _scorecard(
    run: Path, files: list[str], titles: dict[str, str], scored: Mapping[str, Any]
) -> dict[str, Any]:
    found = {PurePosixPath(file).name: file for file in files if "_scorecard/" in file}
    if "scorecard.csv" not in found:
        return {"card": None}
    card = pd.read_csv(run / found["scorecard.csv"], dtype=str, keep_default_na=False)
    card["style"] = card["verdict"].map(list(VERDICTS).index)
    card["notebook"] = card["notebook"].where(card["notebook"].isin(titles), "")
    card["samples"] = [_samples_link(row, scored) for row in card.itertuples()]
    means = pd.read_csv(run / found["headline.csv"]) if "headline.csv" in found else None
    return {
        "card": card,
        "tally": tally(card),
        "means": means,
        "found": found,
        "papers": papers(),
        "provisional": card["note"].str.contains("provisional").any(),
    }


def _samples_link(claim: Any, scored: Mapping[str, Any]) -> str:
    if claim.notebook not in scored or claim.note == "not run":
        return ""
    named = [name for name in re.findall(r"\w+", claim.of) if name in studies()]
    anchor = f"#{named[0]}" if named and named[0] in scored[claim.notebook] else ""
    return f"site/predictions/{claim.notebook}.html{anchor}"
