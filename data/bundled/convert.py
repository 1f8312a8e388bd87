"""Rebuild the two bundled sets: python convert.py PLSGENOMICS_DATA_FOLDER."""

import sys
from pathlib import Path

import numpy as np
import rdata

# The package's class numbers, as the labels that the GEMS and Kent Ridge files use.
LABELS = {"SRBCT": {1: "0", 2: "2", 3: "3", 4: "1"}, "Colon": {1: "positive", 2: "negative"}}

for name, labels in LABELS.items():
    study = rdata.read_rda(Path(sys.argv[1], f"{name}.rda"), default_encoding="ascii")[name]
    genes = study["gene.names"]
    if name == "SRBCT":
        genes = [f"IMAGE:{clone}" for clone in genes["Image.Id."]]
    np.savez_compressed(
        Path(__file__).with_name(f"{name}.npz"),
        values=np.asarray(study["X"]),
        labels=[labels[int(number)] for number in study["Y"]],
        genes=np.asarray(genes, dtype=str),
    )
