"""Hashes of structured values."""

import hashlib
import json


def digest(*parts: object) -> str:
    """SHA-256 of the parts as canonical JSON. Bytes enter as their own SHA-256, and dates as ISO text."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=_as_text).encode()).hexdigest()


def _as_text(value: object) -> str:
    return hashlib.sha256(value).hexdigest() if isinstance(value, bytes) else str(value)
