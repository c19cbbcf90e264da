"""The `fever` command, from a checkout: `python cli.py --help`."""

from fever_pipeline.cli import main

if __name__ == "__main__":
    main()
