"""Builds dist/texview/, a folder that runs without Python on systems like this one."""

import argparse
import os
import subprocess
import tempfile
import venv
from pathlib import Path

HERE = Path(__file__).resolve().parent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--with-heic",
        action="store_true",
        help="read HEIC photos; this adds x265, so the bundle may be passed on only under the GPL",
    )
    options = ["--with-heic"] if parser.parse_args().with_heic else []
    # A new environment, so that nothing else that is installed here gets into the bundle.
    with tempfile.TemporaryDirectory() as scratch:
        venv.create(scratch, with_pip=True)
        python = Path(scratch, "Scripts" if os.name == "nt" else "bin", "python")
        for command in (
            ["pip", "install", "--quiet", "--no-compile", "--editable", f"{HERE.parent}[bundle]"],
            [
                *("PyInstaller", "--noconfirm", "--log-level=WARN", "--workpath", Path(scratch, "work")),
                *("--distpath", HERE.parent / "dist", HERE / "texview.spec", "--", *options),
            ],
        ):
            subprocess.run([python, "-m", *command], cwd=scratch, check=True)
    print(f"Built {HERE.parent / 'dist' / 'texview'}")


if __name__ == "__main__":
    main()
