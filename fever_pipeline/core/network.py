"""The HTTP session that everything outbound uses."""

from importlib.metadata import version

import requests


def session(contact: str = "") -> requests.Session:
    """Wikimedia refuses the default User-Agent, and wants the operator's contact in it."""
    client = requests.Session()
    operator = f" ({contact})" if contact else ""
    client.headers["User-Agent"] = (
        f"fever-pipeline/{version('fever-pipeline')}{operator} "
        f"python-requests/{requests.__version__}"
    )
    return client
