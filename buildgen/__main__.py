# `signal` is a wrapper around this module, and a Ctrl-C could land while Python imports it.
import _signal  # type: ignore[import-not-found]
import os


def main() -> None:
    # Until a command starts there is nothing to clean up. A background job ignores Ctrl-C.
    if _signal.getsignal(_signal.SIGINT) is _signal.default_int_handler:
        _signal.signal(_signal.SIGINT, lambda number, _: os._exit(128 + number))
    from buildgen._cli.main import main as run

    run()


if __name__ == "__main__":
    main()
