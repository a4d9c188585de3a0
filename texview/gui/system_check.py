"""Says what a Linux system lacks to show a window. Qt would abort, and often blame the wrong library."""

import ctypes
import os
import sys

from texview.errors import TexviewError

# Each library with its package on Debian and Ubuntu, and on Fedora.
_FOR_QT = {
    "libEGL.so.1": ("libegl1", "libglvnd-egl"),
    "libGL.so.1": ("libgl1", "libglvnd-glx"),
    "libdbus-1.so.3": ("libdbus-1-3", "dbus-libs"),
    "libfontconfig.so.1": ("libfontconfig1", "fontconfig"),
    "libglib-2.0.so.0": ("libglib2.0-0", "glib2"),
    "libxkbcommon.so.0": ("libxkbcommon0", "libxkbcommon"),
}
_FOR_X11 = {
    "libX11-xcb.so.1": ("libx11-xcb1", "libX11-xcb"),
    "libxcb-cursor.so.0": ("libxcb-cursor0", "xcb-util-cursor"),
    "libxcb-icccm.so.4": ("libxcb-icccm4", "xcb-util-wm"),
    "libxcb-image.so.0": ("libxcb-image0", "xcb-util-image"),
    "libxcb-keysyms.so.1": ("libxcb-keysyms1", "xcb-util-keysyms"),
    "libxcb-randr.so.0": ("libxcb-randr0", "libxcb"),
    "libxcb-render-util.so.0": ("libxcb-render-util0", "xcb-util-renderutil"),
    "libxcb-shape.so.0": ("libxcb-shape0", "libxcb"),
    "libxcb-sync.so.1": ("libxcb-sync1", "libxcb"),
    "libxcb-xfixes.so.0": ("libxcb-xfixes0", "libxcb"),
    "libxcb-xkb.so.1": ("libxcb-xkb1", "libxcb"),
    "libxkbcommon-x11.so.0": ("libxkbcommon-x11-0", "libxkbcommon-x11"),
}
_WITHOUT = "Commands such as `texview evaluate` work without it."


def check_system() -> None:
    if sys.platform != "linux":
        return
    platform = os.environ.get("QT_QPA_PLATFORM") or (
        "wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb"
    )
    display = os.environ.get("DISPLAY")
    if platform == "xcb" and not display:
        raise TexviewError(
            "The window needs a display, and neither DISPLAY nor WAYLAND_DISPLAY is set. Start it from a "
            f"desktop, over `ssh -X`, or under `xvfb-run` (package xvfb). {_WITHOUT}"
        )
    needed = _FOR_QT | (_FOR_X11 if platform == "xcb" else {})
    if missing := {name: packages for name, packages in needed.items() if not _loads(name)}:
        debian, fedora = (" ".join(dict.fromkeys(names)) for names in zip(*missing.values(), strict=True))
        raise TexviewError(
            f"The window needs {', '.join(missing)}. Install with `sudo apt install {debian}` on Debian or "
            f"Ubuntu, or `sudo dnf install {fedora}` on Fedora. {_WITHOUT}"
        )
    if platform == "xcb" and not _display_answers():
        raise TexviewError(
            f"The window needs a display, and the one at DISPLAY={display} does not answer. {_WITHOUT}"
        )


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def _display_answers() -> bool:
    xcb = ctypes.CDLL("libxcb.so.1")
    xcb.xcb_connect.restype = ctypes.c_void_p
    # Left open: a server that loses its only client resets, and would refuse Qt a moment later.
    return not xcb.xcb_connection_has_error(ctypes.c_void_p(xcb.xcb_connect(None, None)))
