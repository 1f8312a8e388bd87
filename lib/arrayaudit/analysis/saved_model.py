"""A fitted model as JSON and plain arrays. Loading it runs no code from the files."""

import hashlib
import io
import json
import zipfile
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from arrayaudit.analysis.arrays import FORMS, Arrays
from arrayaudit.analysis.counts import log_counts, usual_depth
from arrayaudit.analysis.scale import Ranges
from arrayaudit.datasets.dataset import LARGEST_LOG
from arrayaudit.datasets.reading.files import check_bytes
from arrayaudit.datasets.reading.names import UNNAMED
from arrayaudit.errors import ArrayAuditError, listed
from arrayaudit.paths import write_atomically

FORMAT_VERSION = 1
ABOUT, ARRAYS = "model.json", "model.npz"
# Of the genes that a model reads. So a panel may lack none, and an all-gene model a few.
MOST_MISSING = 0.015
# Of those that a matrix has: a sample that lacks more of their values is named.
MOST_GAPS = 0.2
# Of the training reads, that a table's genes must hold for it to tell a sample's depth.
LEAST_READS = 0.5


@dataclass(frozen=True)
class SavedModel:
    """``genes`` are all the training genes, and ``arrays["used"]`` the ones that it reads."""

    method: str
    classes: list[str]
    genes: list[str]
    arrays: Arrays

    @classmethod
    def of(
        cls, method: str, model: Any, X: pd.DataFrame, counts: pd.DataFrame | None = None
    ) -> "SavedModel":
        """``X`` is what it was fitted on. ``counts`` are the raw counts behind that, if any."""
        used, arrays = FORMS[method].export(model)
        arrays |= Ranges.of(X.to_numpy(), used)._asdict()
        arrays |= {"used": used, "fill": X.iloc[:, used].mean().fillna(0).to_numpy()}
        if counts is not None:
            shares = (counts.sum() / counts.sum().sum()).to_numpy()
            arrays |= {"depth": np.array(usual_depth(counts)), "read_shares": shares}
        plain = {name: np.asarray(array) for name, array in arrays.items()}
        return cls(method, [str(name) for name in model.classes_], X.columns.tolist(), plain)

    @property
    def used(self) -> list[str]:
        return [self.genes[column] for column in self.arrays["used"]]

    def save(self, folder: Path) -> None:
        packed = io.BytesIO()
        np.savez_compressed(packed, allow_pickle=False, **self.arrays)
        about = {
            "format_version": FORMAT_VERSION,
            "method": self.method,
            "classes": self.classes,
            "arrays_sha256": hashlib.sha256(packed.getvalue()).hexdigest(),
            "genes": self.genes,
        }
        write_atomically(folder / ARRAYS, packed.getvalue())
        write_atomically(folder / ABOUT, json.dumps(about, ensure_ascii=False).encode())

    @classmethod
    def load(cls, folder: Path | str) -> "SavedModel":
        folder = Path(folder)
        try:
            about = json.loads((folder / ABOUT).read_bytes())
            if about["format_version"] > FORMAT_VERSION:
                raise ArrayAuditError(
                    f"The model in {folder} is from a newer arrayaudit; upgrade to read it."
                )
            packed = (folder / ARRAYS).read_bytes()
            if hashlib.sha256(packed).hexdigest() != about["arrays_sha256"]:
                raise ValueError(f"{ARRAYS} fails its checksum")
            check_bytes(
                sum(one.file_size for one in zipfile.ZipFile(io.BytesIO(packed)).infolist())
            )
            arrays = dict(np.load(io.BytesIO(packed), allow_pickle=False))
            if about["method"] not in FORMS or len(about["genes"]) != len(arrays["lowest"]):
                raise ValueError(f"{ABOUT} does not describe {ARRAYS}")
            return cls(about["method"], about["classes"], about["genes"], arrays)
        except (FileNotFoundError, NotADirectoryError) as error:
            name = Path(error.filename).name
            raise ArrayAuditError(
                f"{folder} has no {name}. Give the --out folder of an analysis."
            ) from None
        except (ValueError, KeyError, TypeError, zipfile.BadZipFile) as error:
            raise ArrayAuditError(f"The model in {folder} is damaged: {error}.") from None

    def predict(
        self, X: pd.DataFrame, allow_missing: bool = False
    ) -> tuple[pd.DataFrame, list[str]]:
        """A row per sample of ``X``, whose genes are matched by name; and any warnings."""
        self._check_names(names := X.columns.astype(str))
        places, used = gene_places(self.genes, names), self.arrays["used"]
        notes = self._missing(places, names, allow_missing)
        values = np.full((len(X), len(places)), np.nan)
        values[:, places >= 0] = X.iloc[:, places[places >= 0]].to_numpy(dtype=float)
        if "depth" in self.arrays:
            values = self._logged(values, places >= 0, notes)
        is_off = Ranges(*(self.arrays[name] for name in Ranges._fields)).are_off(
            values, places >= 0, used
        )
        if is_off.any():
            notes.append(
                f"{is_off.sum():,} of {len(X):,} samples are on another scale than the training "
                f"samples, so their calls can't be trusted: {listed(X.index[is_off])}. Give them "
                "the training samples' platform, normalisation and logarithm."
            )
        gaps = np.isnan(values[:, used])
        if (is_sparse := gaps[:, places[used] >= 0].mean(axis=1) > MOST_GAPS).any():
            notes.append(
                f"Samples that lack many values that it reads: {listed(X.index[is_sparse])}."
            )
        scores = FORMS[self.method].scores(
            self.arrays, np.where(gaps, self.arrays["fill"], values[:, used])
        )
        calls = pd.DataFrame({"predicted": np.array(self.classes)[scores.argmax(axis=1)]}, X.index)
        if FORMS[self.method].gives_probabilities:
            calls[[f"probability of {name}" for name in self.classes]] = scores
        calls["values filled in"], calls["on another scale"] = gaps.sum(axis=1), is_off
        return calls.rename_axis("sample"), notes

    def _check_names(self, names: pd.Index) -> None:
        if names.has_duplicates:
            raise ArrayAuditError(
                f"These genes have several columns: {listed(names[names.duplicated()])}."
            )
        if (
            self.genes[0].startswith(UNNAMED)
            and self.genes[-1].startswith(UNNAMED)
            and len(names) != len(self.genes)
        ):
            raise ArrayAuditError(
                f"The training genes had no names, so there must be {len(self.genes):,} in the "
                f"same order, not {len(names):,}. Name anything else in --ignore."
            )

    def _missing(self, places: np.ndarray, names: pd.Index, allowed: bool) -> list[str]:
        used, notes = self.used, []
        missing = [
            gene for gene, place in zip(used, places[self.arrays["used"]], strict=True) if place < 0
        ]
        lack = f"{len(missing):,} of the model's {len(used):,} genes are missing: "
        lack += f"{listed(missing, 50)}."
        if len(missing) == len(used):
            raise ArrayAuditError(f"{lack} The matrix has names such as {listed(names[:3])}.")
        if len(missing) > MOST_MISSING * len(used) and not allowed:
            raise ArrayAuditError(f"{lack} --allow-missing fills them in, at a cost in accuracy.")
        if missing:
            notes.append(f"{lack} They were given their training means.")
        repeated = {
            name.removesuffix("#2") for name in [*names, *self.genes] if name.endswith("#2")
        }
        if doubtful := [
            gene for gene in used if gene.partition("#")[0] in repeated - {UNNAMED[:-1]}
        ]:
            notes.append(f"Repeated names were matched by their order: {listed(doubtful)}.")
        return notes

    def _logged(self, counts: np.ndarray, present: np.ndarray, notes: list[str]) -> np.ndarray:
        if np.nanmin(counts) < 0 or (
            np.mean(counts % 1 > 0) > 0.5 and np.nanmax(counts) < LARGEST_LOG
        ):
            raise ArrayAuditError(
                "The model needs raw counts, and these are on another scale: they look logged."
            )
        depth, share = float(self.arrays["depth"]), self.arrays["read_shares"][present].sum()
        if share >= LEAST_READS:
            return log_counts(counts, np.nansum(counts, axis=1) / share, depth)
        notes.append(
            "There are too few genes to tell each sample's sequencing depth, so the counts are "
            f"taken to be out of {depth:,.0f} reads. Scale them to that, or give the whole table."
        )
        return log_counts(counts, np.full(len(counts), depth), depth)


def gene_places(genes: Collection[str], names: pd.Index) -> np.ndarray:
    """Each gene's place among ``names``, or -1. Case counts only where it tells two genes apart."""
    exact, known = {name: place for place, name in enumerate(names)}, set(genes)
    others = [name for name in names if name not in known]
    uses = Counter(name.casefold() for name in others)
    folded = {name.casefold(): exact[name] for name in others if uses[name.casefold()] == 1}
    return np.array([exact.get(gene, folded.get(gene.casefold(), -1)) for gene in genes])
