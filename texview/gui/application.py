"""The Qt application, and the interpreter settings that keep its thread responsive."""

import gc
import sys
import time
from pathlib import Path

from PySide6.QtCore import QStandardPaths, QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from texview.shipped import RESOURCES


def make_application() -> tuple[QApplication, Path]:
    """The application, and the folder for what it remembers between runs."""
    application = QApplication(["texview"])
    application.setApplicationName("texview")
    application.setDesktopFileName("texview")
    application.setStyle("Fusion")
    application.setWindowIcon(QIcon(str(RESOURCES / "icon.png")))
    keep_responsive(application)
    return application, Path(
        QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation)
    )


def keep_responsive(application: QApplication) -> None:
    # A paint gives up the interpreter lock hundreds of times, and waits this long to get it back each time.
    sys.setswitchinterval(0.0002)
    # Qt objects must die on the interface thread, so cycles are collected there and nowhere else.
    gc.disable()
    gc.freeze()
    timer = QTimer(application, interval=200)
    timer.timeout.connect(_collect)
    timer.start()


def _collect() -> None:
    young, middle, _ = gc.get_count()
    if young > 20_000:  # Imports and compiling: lasting objects, too many to examine without a stall.
        gc.freeze()
    elif young > 500:
        began = time.perf_counter()
        gc.collect(0 if middle < 10 else 2)
        if time.perf_counter() - began > 0.01:  # What survived is a set or results, which hold no cycles.
            gc.freeze()
