"""The Qt application, and the interpreter settings that keep its thread responsive."""

import sys
from pathlib import Path

from PySide6.QtCore import QStandardPaths
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from texview.gui.garbage import Collector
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
    Collector(application).start()
