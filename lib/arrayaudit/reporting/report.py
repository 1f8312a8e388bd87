"""Show a notebook's tables and figures, and save them in the run's folder."""

import io
import os
from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd
from IPython.display import Image, Markdown, display
from matplotlib.figure import Figure

from arrayaudit import paths
from arrayaudit.datasets import Datasets
from arrayaudit.reporting.theme import apply_theme

PROVISIONAL = "Provisional: this run used fewer data sets or repeats than the reference does."


class Report:
    """Writes ``tables/<notebook>/`` and ``figures/<notebook>/``.

    A notebook that is run by hand writes under ``lab/``, and so leaves a run's own outputs alone.
    """

    def __init__(
        self, notebook: str, data: Datasets | None = None, provisional: bool = False
    ) -> None:
        apply_theme()
        self._root = Path(os.environ.get("ARRAYAUDIT_EXHIBITS") or paths.run_folder() / "lab")
        self._notebook = notebook
        self._missing = {} if data is None else data.missing
        self._provisional = provisional

    def table(
        self,
        name: str,
        table: pd.DataFrame,
        caption: str,
        ran: pd.DataFrame | None = None,
        digits: int = 1,
    ) -> None:
        """Save as CSV and Markdown. ``ran`` is the folds or runs behind it, for the footnote."""
        flat = _flattened(table)
        notes = [] if ran is None else [_what_ran(ran), *[PROVISIONAL] * self._provisional]
        if self._missing:
            reasons = "; ".join(f"{name} ({why})" for name, why in self._missing.items())
            notes.append(f"Not run: {reasons}.")
        text = "\n\n".join([caption, _markdown(flat, digits), *notes]) + "\n"
        self._save("tables", f"{name}.md", text.encode())
        if self._missing:
            flat["not run"] = " ".join(self._missing)
        self._save("tables", f"{name}.csv", flat.to_csv(index=False, float_format="%.6g").encode())
        display(Markdown(text))

    def figure(self, name: str, figure: Figure, caption: str) -> None:
        """Save as PNG and PDF."""
        png, pdf = io.BytesIO(), io.BytesIO()
        figure.savefig(png, format="png", dpi=130)
        figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
        plt.close(figure)
        self._save("figures", f"{name}.png", png.getvalue())
        self._save("figures", f"{name}.pdf", pdf.getvalue())
        display(Image(png.getvalue(), width=int(figure.get_figwidth() * 90)), Markdown(caption))

    def say(self, sentence: str) -> None:
        """Show a sentence whose numbers were computed."""
        display(Markdown(sentence))

    def _save(self, kind: str, file: str, content: bytes) -> None:
        paths.write_atomically(self._root / kind / self._notebook / file, content)


def _flattened(table: pd.DataFrame) -> pd.DataFrame:
    flat = table.copy()
    if table.columns.nlevels > 1:
        flat.columns = [
            ", ".join(str(part) for part in parts if part != "") for parts in table.columns
        ]
    flat = flat.reset_index(drop=isinstance(table.index, pd.RangeIndex) and not table.index.name)
    return flat.rename(
        columns=lambda name: (
            str(name).replace("n_genes", "genes").replace("cpu_seconds", "CPU seconds")
        )
    )


def _markdown(table: pd.DataFrame, digits: int) -> str:
    def cell(value: object) -> str:
        if pd.isna(value):
            return ""
        return f"{value:.{digits}f}" if isinstance(value, float) else str(value).replace("|", "\\|")

    numeric = [pd.api.types.is_numeric_dtype(kind) for kind in table.dtypes]
    sides = ["right" if is_number else "left" for is_number in numeric]
    return table.map(cell).to_markdown(index=False, disable_numparse=True, colalign=sides)


def _what_ran(ran: pd.DataFrame) -> str:
    repeats = ran.groupby(["protocol", "design", "labels"], sort=False)["repeat"].nunique()
    designs = [
        f"{protocol}, {design} x {count}" + (" on shuffled labels" if labels == "shuffled" else "")
        for (protocol, design, labels), count in repeats.items()
    ]
    return f"Run on {', '.join(ran['dataset'].unique())}: {'; '.join(designs)}."
