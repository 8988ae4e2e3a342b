"""The `yamem` command."""

import sys


def main() -> None:
    # Hooks run on every prompt and tool call, so they skip the command-line library.
    if sys.argv[1:2] == ["hook"] and "--help" not in sys.argv:
        from yamem.hosts.hook import run_hook

        run_hook(sys.argv[2:])
    else:
        from yamem.cli.main import run

        run()


if __name__ == "__main__":
    main()
