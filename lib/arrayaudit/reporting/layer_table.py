"""A table of a network's layers, read from the model that is really run."""

from typing import Any

import pandas as pd

NAMES = {
    "BatchNorm": "batch norm",
    "Convolution": "convolution",
    "Dense": "dense",
    "LeakyReLU": "leaky ReLU",
    "ReLU": "ReLU",
    "SqueezeAndExcite": "squeeze and excite",
    "Tanh": "tanh",
}


def layer_table(model: Any) -> pd.DataFrame:
    """Reshapes, and the side branch that adds the class, are left out."""
    rows = [
        {
            "layer": "transposed " * getattr(step, "transposed", False)
            + NAMES[type(step).__name__],
            "output": " x ".join(map(str, step.output.shape[1:])),
            "weights": step.count_params() if hasattr(step, "count_params") else 0,
        }
        for step in model.operations
        if type(step).__name__ in NAMES and step.name != "conditioning"
    ]
    return pd.DataFrame(rows, pd.RangeIndex(1, len(rows) + 1))
