"""What a method is, for the key of a stored fold: its settings and the code that it runs."""

import ast
import hashlib
import inspect
import os
import sys
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

import cloudpickle
import numpy as np

from arrayaudit.paths import PACKAGE

# A new version of one of these can change a result. Keys are import names.
LIBRARIES = {
    "keras": "keras",
    "numba": "numba",
    "numpy": "numpy",
    "scipy": "scipy",
    "sklearn": "scikit-learn",
}
DOCUMENTED = (ast.Module, ast.ClassDef, ast.FunctionDef)


def identify(estimator: Any) -> dict[str, Any]:
    """The estimator's settings, and a checksum or version for each piece of code behind it."""
    code: dict[str, str] = {}
    _add_module("arrayaudit.evaluation.fold", code)
    return {"estimator": _describe(estimator, code), "code": dict(sorted(code.items()))}


def outdated(code: dict[str, str]) -> list[str]:
    """Which of our modules, and of the libraries, differ here from those that ``code`` lists."""
    ours = [name for name in code if name.partition(".")[0] in ("arrayaudit", *LIBRARIES)]
    here: dict[str, str] = {}
    for name in ours:
        _add_module(name, here)
    return sorted(name for name in {*ours, *here} if here.get(name) != code.get(name))


def library_checksum() -> str:
    """Of all our modules."""
    return _checksum("".join(_read(path)[0] for path in sorted(PACKAGE.rglob("*.py"))).encode())


def keras_backend() -> str:
    return os.environ.get("KERAS_BACKEND") or "tensorflow"


def _describe(value: Any, code: dict[str, str]) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, float) and not np.isfinite(value):
        return str(value)
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, list | tuple):
        return [_describe(item, code) for item in value]
    if isinstance(value, dict):
        return {str(key): _describe(item, code) for key, item in value.items()}
    if inspect.isclass(value) or inspect.isfunction(value):
        for definition in value.__mro__ if inspect.isclass(value) else [value]:
            _add_definition(definition, code)
        return f"{value.__module__}.{value.__qualname__}"
    if hasattr(value, "get_params"):
        return {"class": _describe(type(value), code)} | _describe(
            value.get_params(deep=False), code
        )
    return _checksum(cloudpickle.dumps(value))


def _add_definition(definition: Any, code: dict[str, str]) -> None:
    module, name = definition.__module__, definition.__qualname__
    package = module.partition(".")[0]
    if package == "arrayaudit" or package in LIBRARIES or package in sys.stdlib_module_names:
        _add_module(module, code)
        return
    # A user's own code. Pickling covers what is defined in a notebook; a module has a source file.
    source = getattr(sys.modules.get(module), "__file__", None)
    content = cloudpickle.dumps(definition) + (Path(source).read_bytes() if source else b"")
    code[f"{module}.{name}"] = _checksum(code.get(f"{module}.{name}", "").encode() + content)


def _add_module(module: str, code: dict[str, str]) -> None:
    package, *inside = module.split(".")
    if package in LIBRARIES:
        code[package] = _version(LIBRARIES[package])
        if package == "keras":
            code[keras_backend()] = _version(keras_backend())
    elif package == "arrayaudit" and module not in code:
        path = PACKAGE.joinpath(*inside)
        path = path / "__init__.py" if path.is_dir() else path.with_suffix(".py")
        if path.is_file():
            code[module], imports = _read(path)
            for imported in imports:
                _add_module(imported, code)


@cache
def _read(path: Path) -> tuple[str, list[str]]:
    """A checksum of a module that ignores prose and layout, and every name that it imports."""
    tree = ast.parse(path.read_text(encoding="utf-8"))
    imports = []
    for node in ast.walk(tree):
        if isinstance(node, DOCUMENTED) and ast.get_docstring(node):
            node.body[0] = ast.Pass()
        elif isinstance(node, ast.Import):
            imports += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module:
            imports += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
    return _checksum(ast.unparse(tree).encode()), imports


@cache
def _version(distribution: str) -> str:
    return metadata.version(distribution)


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
