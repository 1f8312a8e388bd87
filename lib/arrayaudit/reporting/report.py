"""Show a notebook's tables, figures and verdicts, and save them in the run's folder."""

import io
import json
import re
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
from IPython.display import Image, Markdown, display
from matplotlib.figure import Figure
from PIL import Image as Picture

from arrayaudit import paths
from arrayaudit.datasets import Datasets
from arrayaudit.evaluation.protocols import AS_PUBLISHED, LEAK_FREE
from arrayaudit.evaluation.statistics import accuracy_with_interval
from arrayaudit.reporting.claims import Measured, as_findings, claims
from arrayaudit.reporting.text import plain, to_csv, to_latex, to_markdown
from arrayaudit.reporting.theme import apply_theme

PROVISIONAL = "Provisional: this run used fewer data sets or repeats than the reference does."
HEADINGS = {"n_genes": "genes", "cpu_seconds": "CPU seconds"}


class Report:
    """Writes ``tables/<notebook>/``, ``figures/<notebook>/`` and ``evidence/<notebook>/``.

    A notebook that is run by hand writes under ``lab/``, and so leaves a run's own outputs alone.
    """

    def __init__(
        self,
        notebook: str,
        data: Datasets | None = None,
        provisional: bool = False,
        root: Path | None = None,
    ) -> None:
        apply_theme()
        self.root = root or paths.staging_folder() or paths.run_folder() / "lab"
        self._notebook, self._provisional = notebook, provisional
        self._data = Datasets() if data is None else data
        self._findings: dict[str, pd.DataFrame] = {}
        if data is not None:
            self._save("evidence", "datasets.json", json.dumps(data.outline()).encode())

    def table(
        self,
        name: str,
        table: pd.DataFrame,
        caption: str,
        ran: pd.DataFrame | None = None,
        digits: int = 1,
        most_shown: int | None = None,
    ) -> None:
        """Save as CSV, Markdown and LaTeX. ``ran`` is the folds or runs behind it, for a footnote.

        Only the CSV has the rows past ``most_shown``.
        """
        flat, missing = _flattened(table), self._data.missing
        shown = flat.iloc[:most_shown]
        notes = [] if ran is None else [_what_ran(ran), *[PROVISIONAL] * self._provisional]
        if missing:
            reasons = "; ".join(f"{name} ({why})" for name, why in missing.items())
            notes.append(f"Not run: {reasons}.")
        if len(shown) < len(flat):
            notes.append(f"All {len(flat):,} rows are in {name}.csv.")
        body = [to_markdown(shown, digits)] * (most_shown != 0)
        text = "\n\n".join([caption, *body, *map(plain, notes)]) + "\n"
        remarks = "".join(f"% {' '.join(line.split())}\n" for line in [caption, *notes])
        self._save("tables", f"{name}.md", text.encode())
        self._save("tables", f"{name}.tex", f"{remarks}{to_latex(shown, digits)}\n".encode())
        if missing:
            flat["not run"] = " ".join(missing)
        self._save("tables", f"{name}.csv", to_csv(flat))
        display(Markdown(text))

    def figure(self, name: str, figure: Figure, caption: str) -> None:
        """Save as PNG and PDF."""
        drawn, png, pdf = io.BytesIO(), io.BytesIO(), io.BytesIO()
        figure.savefig(drawn, format="png", dpi=130, pil_kwargs={"compress_level": 0})
        figure.set_layout_engine("none")  # it is laid out now, which is most of the work
        figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
        plt.close(figure)
        # A chart has few colours, and a palette makes it a third of the size.
        Picture.open(drawn).convert("RGB").quantize(method=Picture.Quantize.MAXCOVERAGE).save(
            png, "png"
        )
        self._save("figures", f"{name}.png", png.getvalue())
        self._save("figures", f"{name}.pdf", pdf.getvalue())
        about = {"file": f"figures/{self._notebook}/{name}.png", "alt": name.replace("_", " ")}
        width = int(figure.get_figwidth() * 90)
        display(Image(png.getvalue(), width=width, metadata=about), Markdown(caption))

    def say(self, sentence: str) -> None:
        """Show a sentence, in Markdown, whose numbers were computed."""
        display(Markdown(sentence))

    def check(
        self,
        claim: str,
        ran: pd.DataFrame | None = None,
        as_published: Measured | None = None,
        leak_free: Measured | None = None,
    ) -> pd.DataFrame:
        """Set our figures beside those of a claim, with verdicts, and keep them for the scorecard.

        ``ran`` is the folds or runs behind them, if any.
        """
        given = {AS_PUBLISHED: as_published, LEAK_FREE: leak_free}
        parts = {protocol: part for protocol, part in given.items() if part is not None}
        findings = pd.concat([as_findings(part, protocol) for protocol, part in parts.items()])
        self._findings[claim] = findings.assign(
            claim=claim,
            datasets=" ".join(self._data if ran is None else ran["dataset"].unique()),
            provisional=self._provisional,
        )
        order = ["claim", "row", "protocol", "value", "low", "high", "evidence"]
        kept = pd.concat(self._findings.values())[[*order, "datasets", "provisional"]]
        self._save("evidence", "findings.csv", to_csv(kept, digits=12))
        named = getattr(next(iter(parts.values())), "index", pd.Index([])).name
        return claims()[claim].compare(findings).rename_axis(named or "claim")

    def check_accuracy(self, claim: str, fits: pd.DataFrame, by: str = "dataset") -> pd.DataFrame:
        """``check`` the accuracy of these folds under each of their protocols, with intervals."""
        measured = {p: accuracy_with_interval(part, by) for p, part in fits.groupby("protocol")}
        return self.check(claim, fits, measured.get(AS_PUBLISHED), measured.get(LEAK_FREE))

    def keep(self, **facts: Any) -> None:
        """Store what was learned from expression values, for cells that run without them."""
        self._save("evidence", "kept.json", json.dumps(facts).encode())

    def kept(self) -> dict[str, Any]:
        return json.loads((self.root / "evidence" / self._notebook / "kept.json").read_bytes())

    def _save(self, kind: str, file: str, content: bytes) -> None:
        paths.write_atomically(self.root / kind / self._notebook / file, content)


def _flattened(table: pd.DataFrame) -> pd.DataFrame:
    flat = table.copy()
    if table.columns.nlevels > 1:
        flat.columns = [
            ", ".join(str(part) for part in parts if part != "") for parts in table.columns
        ]
    is_numbered = isinstance(table.index, pd.RangeIndex) and not table.index.name
    return flat.reset_index(drop=is_numbered, allow_duplicates=True).rename(
        columns=lambda name: re.sub(
            r"^(n_genes|cpu_seconds)(?=$|,)", lambda word: HEADINGS[word[0]], str(name)
        )
    )


def _what_ran(ran: pd.DataFrame) -> str:
    repeats = ran.groupby(["protocol", "design", "labels"], sort=False)["repeat"].nunique()
    designs = [
        f"{protocol}, {design} x {count}" + (" on shuffled labels" if labels == "shuffled" else "")
        for (protocol, design, labels), count in repeats.items()
    ]
    return f"Run on {', '.join(ran['dataset'].unique())}: {'; '.join(designs)}."
