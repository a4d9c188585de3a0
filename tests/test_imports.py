import subprocess
import sys

import pytest

import texview
from tests.sets import class_folders


def loaded_by(code):
    script = f"import contextlib, sys\nwith contextlib.suppress(SystemExit):\n {code}\nprint(*sys.modules)"
    child = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    return set(child.stdout.splitlines()[-1].split())


@pytest.mark.parametrize("code", ["import texview", "from texview.__main__ import main; main(['--help'])"])
def test_importing_and_help_load_no_numpy(code):
    assert not loaded_by(code) & {"numpy", "PySide6"}


def test_a_commands_help_loads_no_kernels():
    assert not loaded_by("from texview.__main__ import main; main(['sweep', '-h'])") & {"numba", "sklearn"}


def test_the_public_names_and_the_commands_load_no_qt(tmp_path):
    arguments = ["evaluate", str(class_folders(tmp_path, 2)), "--descriptor", "value"]
    loaded = loaded_by(
        f"from texview import *; from texview.__main__ import main; assert not main({arguments})"
    )
    assert "texview.learn.estimators" in loaded
    assert not loaded & {"PySide6", "pyqtgraph"}


def test_an_unknown_name_is_an_attribute_error():
    assert not hasattr(texview, "nonsense")
    assert "describe" in dir(texview)
