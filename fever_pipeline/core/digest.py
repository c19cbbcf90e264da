"""A stable hash, for fingerprints and cache keys."""

import hashlib
import json


def digest(*parts: object) -> str:
    """Takes JSON values, and returns 32 hexadecimal digits."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]
