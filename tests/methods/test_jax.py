"""A process has one Keras back end, so the Keras tests run again in a process of their own."""

import os
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.parametrize("folder", ["ensemble", "mgan_fb"])
def test_the_keras_tests_pass_under_jax(folder):
    command = [sys.executable, "-m", "pytest", "-q", Path(__file__).with_name(folder)]
    environment = os.environ | {"KERAS_BACKEND": "jax"}
    result = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout[-3000:]
