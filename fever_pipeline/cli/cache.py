"""`fever cache`."""

from typing import Annotated

from typer import Option


def info() -> None:
    """Show where the cache is, its size, and its entries by stage."""
    from fever_pipeline.core.cache import Cache

    cache = Cache.at_home()
    counts = cache.counts() if cache.files() else {}
    print(f"{cache.path}: {sum(path.stat().st_size for path in cache.files()) / 1e6:.1f} MB")
    for kind in dict.fromkeys(["retrieve", "select", "verify", *sorted(counts)]):
        print(f"{kind:<10}{counts.get(kind, 0):>10,}")


def clear(
    features: Annotated[
        bool, Option("--features", help="Also delete the features kept for training.")
    ] = False,
) -> None:
    """Delete all cached results. Indexes and models stay."""
    from fever_pipeline.core.cache import Cache

    for cache in [Cache.at_home(), *([Cache.at_home("features")] if features else [])]:
        for path in cache.files():
            path.unlink(missing_ok=True)
        print(f"Cleared {cache.path}")
