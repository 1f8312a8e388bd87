"""Tables of settings, read from the estimators that were really run."""

from collections.abc import Mapping

import pandas as pd

from arrayaudit.methods.selector import SubsetSearch


def settings_table(selectors: Mapping[str, SubsetSearch]) -> pd.DataFrame:
    """One row per method. Settings that are off are left out, as is the seed, which folds set."""
    rows = {
        name: {
            "scored by": selector.classifier.replace("_", " ").replace("svm", "linear SVM"),
            "fitness": f"accuracy + {selector.smallness:g} (t - s)/t",
            "settings": ", ".join(
                f"{key} = {value}"
                for key, value in selector.get_params().items()
                if value is not None
            ),
        }
        for name, selector in selectors.items()
    }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("method")
