"""Switches off the usage reports of the libraries that we run."""

import os


def switch_off_telemetry() -> None:
    """Each library reads its variable when it is imported, so this must come first."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
