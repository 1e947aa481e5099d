import subprocess
import sys

import pytest
from nbformat.v4 import new_notebook

from tests import notebook_run
from utils.paths import COURSE

pytestmark = pytest.mark.without_library


def test_plain_nbmake_finds_every_notebook_and_runs_one():
    """The other tests run them all, with their claims."""
    command = [sys.executable, "-W", "error::DeprecationWarning:nbclient", "-m", "pytest", "-q"]
    command += ["--nbmake", "notebooks", "-k", "hw1_mine_explosions.ipynb"]
    result = subprocess.run(command, cwd=COURSE, capture_output=True, text=True)
    notebooks = [*COURSE.glob("notebooks/*.ipynb"), *COURSE.glob("notebooks/[!.]*/*.ipynb")]
    assert result.returncode == 0, result.stdout
    assert f"1 passed, {len(notebooks) - 1} deselected in" in result.stdout


def test_a_stalled_notebook_is_run_again_in_a_new_kernel(tmp_path, monkeypatch):
    monkeypatch.setattr(notebook_run, "CELL_SECONDS", 8)
    stalls_once = """import os, pathlib, time
pathlib.Path(f"kernel-{os.getpid()}").touch()
if len(list(pathlib.Path().glob("kernel-*"))) == 1:
    time.sleep(60)"""
    notebook_run.run_notebook(new_notebook(), tmp_path, then=stalls_once)
    assert len(list(tmp_path.glob("kernel-*"))) == 2
