import sys


def main() -> None:
    try:
        from buildgen._cli.main import main as run
    except KeyboardInterrupt:
        sys.exit(130)
    run()


if __name__ == "__main__":
    main()
