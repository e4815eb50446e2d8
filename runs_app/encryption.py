"""Secrets at rest, under a key derived from the site's secret key."""

import base64
from functools import cache

from cryptography.fernet import Fernet, InvalidToken
from django.conf import settings
from django.utils.crypto import salted_hmac


def encrypt(secret: str) -> str:
    return _fernet(settings.SECRET_KEY).encrypt(secret.encode()).decode() if secret else ""


def decrypt(token: str) -> str:
    """Raises ValueError if it was encrypted under another secret key."""
    try:
        return _fernet(settings.SECRET_KEY).decrypt(token).decode() if token else ""
    except InvalidToken:
        raise ValueError("it was stored under another AGENTSITE_SECRET_KEY") from None


@cache
def _fernet(secret_key: str) -> Fernet:
    return Fernet(
        base64.urlsafe_b64encode(salted_hmac("agentsite.secrets", "", secret_key, algorithm="sha256").digest())
    )
