"""Estimators are dataclasses whose fields carry their valid values, checked in ``fit``."""

from collections.abc import Collection
from dataclasses import field, fields
from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn.utils import check_random_state, check_scalar

Seed = int | np.random.RandomState | None


def setting(
    default: Any, *, low: float = 0, high: float | None = None, among: Collection[Any] = ()
) -> Any:
    """A field that is one of ``among``, or else a number from ``low`` to ``high``."""
    return field(default=default, metadata={"low": low, "high": high, "among": list(among)})


def check_settings(estimator: Any) -> None:
    for declared in fields(estimator):
        name, value, rule = declared.name, getattr(estimator, declared.name), declared.metadata
        if not rule or (value is None and isinstance(None, declared.type)):  # type: ignore[arg-type]
            continue
        if not rule["among"]:
            kind = Real if declared.type is float else Integral
            check_scalar(value, name, kind, min_val=rule["low"], max_val=rule["high"])
        elif value not in rule["among"]:
            raise ValueError(f"{name} must be one of {rule['among']}, not {value!r}.")


def generator(random_state: Seed) -> np.random.Generator:
    return np.random.default_rng(check_random_state(random_state).randint(2**31, size=4))
