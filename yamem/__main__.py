"""The `yamem` command."""

import sys


def main() -> None:
    # Hooks run on every prompt and tool call, so they skip the command-line library.
    if sys.argv[1:2] == ["hook"] and "--help" not in sys.argv:
        from yamem.hosts.hook import run_hook

        run_hook(sys.argv[2:])
    else:
        import gc

        # Imported code stays for good, and searching it for garbage would take a tenth of the time.
        gc.disable()
        from yamem.cli.main import run

        gc.freeze()
        gc.set_threshold(50_000)
        gc.enable()
        run()


if __name__ == "__main__":
    main()
