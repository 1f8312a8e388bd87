"""Keras, and the one thing that it leaves to its back end: compiling a function.

Importing this takes several seconds, so estimators import their networks only when they run them.
"""

import os
import time
from collections.abc import Callable
from typing import Any

import numpy as np

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
# Workers share one card, so none may claim all of its memory at the start.
os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")

_started = time.perf_counter()

import keras  # noqa: E402
from keras import ops, tree  # noqa: E402

__all__ = ["Compiled", "keras", "ops", "tree"]


class Compiled:
    """A pure function of nested NumPy arrays, which XLA compiles once for each set of shapes."""

    # Over all functions in this process. The seconds include importing Keras.
    traces, seconds = 0, time.perf_counter() - _started

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self._by_shapes: dict[tuple[Any, ...], Callable[..., Any]] = {}

    def __call__(self, *arguments: Any) -> Any:
        shapes = tuple((array.shape, array.dtype) for array in tree.flatten(arguments))
        if shapes not in self._by_shapes:
            started = time.perf_counter()
            self._by_shapes[shapes] = self._compile(tree.map_structure(ops.zeros_like, arguments))
            Compiled.traces += 1
            Compiled.seconds += time.perf_counter() - started
        results = self._by_shapes[shapes](*tree.map_structure(ops.convert_to_tensor, arguments))
        return tree.map_structure(np.asarray, results)

    def _compile(self, zeros: tuple[Any, ...]) -> Callable[..., Any]:
        if keras.backend.backend() == "jax":
            import jax

            return jax.jit(self._function).lower(*zeros).compile()
        import tensorflow as tf

        traced = tf.function(self._function, jit_compile=True, autograph=False)
        concrete = traced.get_concrete_function(*zeros)
        concrete(*zeros)  # XLA compiles on the first call. With zeros, a training loop is empty.
        return concrete


def device() -> str:
    """Such as "tensorflow, CPU"."""
    tensor = ops.zeros(())
    on_gpu = any(word in str(tensor.device).lower() for word in ("gpu", "cuda"))
    return f"{keras.backend.backend()}, {'GPU' if on_gpu else 'CPU'}"
