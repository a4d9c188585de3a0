"""Where the files that ship with texview are."""

from importlib.resources import files
from pathlib import Path

RESOURCES = Path(str(files("texview.resources"))).resolve()
