from django.conf import settings


def mail_is_delivered() -> bool:
    """False with the default backend, which prints mail to the server's log."""
    return not settings.EMAIL_BACKEND.endswith((".console.EmailBackend", ".dummy.EmailBackend"))
