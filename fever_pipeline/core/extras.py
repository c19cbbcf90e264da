"""The optional parts of an install."""

from importlib.util import find_spec

from fever_pipeline.core.errors import FeverError


def require_extra(extra: str, *modules: str) -> None:
    """Raise, naming the extra, unless all of its `modules` can be imported."""
    if missing := [module for module in modules if find_spec(module) is None]:
        raise FeverError(
            f"This needs the `{extra}` extra ({missing[0]} is not installed). In the checkout, run "
            f'`pip install ".[{extra}]"`.'
        )
