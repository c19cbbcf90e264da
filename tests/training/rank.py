"""`fever` as one process of several, which fails if its process group's threads outlive it.

They would abort Python at its exit, but only now and then.
"""

from pathlib import Path

from fever_pipeline.cli import main

if __name__ == "__main__":
    try:
        main()
    finally:
        threads = [name.read_text() for name in Path("/proc/self/task").glob("*/comm")]
        assert not any("gloo" in name for name in threads), threads
