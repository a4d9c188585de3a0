"""Starts the window or a command."""

import os
import sys
from collections.abc import Sequence

from texview.errors import TexviewError


def main(arguments: Sequence[str] | None = None) -> int:
    # texview runs its own threads, and BLAS threads spinning beside them only slow them down.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from texview.cli.parser import parse

    try:
        request = parse(sys.argv[1:] if arguments is None else arguments)
        if request.command is None:
            from texview.gui.launch import launch

            return launch(request.paths, request.parameters, request.region)
        from texview.cli.commands import run

        run(request)
    except TexviewError as error:
        print(f"texview: {' '.join(str(error).splitlines())}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # The reader, such as `head`, has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0


if __name__ == "__main__":
    sys.exit(main())
