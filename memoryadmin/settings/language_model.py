"""The optional language model, which writes summaries and proposes facts."""

from django.core.exceptions import ImproperlyConfigured

from memoryadmin.settings.core import env

LANGUAGE_MODEL = env.str("MEMORYADMIN_LLM_MODEL", "")
LANGUAGE_MODEL_URL = env.str("MEMORYADMIN_LLM_URL", "")
LANGUAGE_MODEL_KEY = env.str("MEMORYADMIN_LLM_KEY", "")
LANGUAGE_MODEL_TIMEOUT = env.float("MEMORYADMIN_LLM_TIMEOUT", 20)

# There is no default address: people's words go only where the operator has said.
if bool(LANGUAGE_MODEL) != bool(LANGUAGE_MODEL_URL):
    raise ImproperlyConfigured(
        "Set both MEMORYADMIN_LLM_MODEL and MEMORYADMIN_LLM_URL, or neither."
    )
