"""Text that any terminal can show."""

import io
import sys


def plain(text: str) -> str:
    """File and class names may hold control characters, which a terminal would obey."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def escape_what_output_cannot_encode() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
