from django.utils.crypto import salted_hmac


def hashed(key: str, prefix: str, version: int) -> str:
    """Sign-in limits are keyed by IP address, which need not be kept to be counted."""
    return salted_hmac(__name__, f"{prefix}:{version}:{key}", algorithm="sha256").hexdigest()
