"""Runs first in a bundle that leaves out pillow-heif, so that a HEIC file gets a true reason."""

import sys
from types import ModuleType

from texview.errors import TexviewError


def _refuse(*arguments: object, **options: object) -> None:
    raise TexviewError("This bundle of texview does not read HEIC. Save the photo as JPEG, PNG or TIFF.")


sys.modules["pillow_heif"] = ModuleType("pillow_heif")
sys.modules["pillow_heif"].open_heif = _refuse
