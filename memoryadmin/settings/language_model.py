"""The optional language model, which writes summaries and proposes facts."""

from django.core.exceptions import ImproperlyConfigured

from memoryadmin.settings import environment as env

LANGUAGE_MODEL = env.text("MEMORYADMIN_LLM_MODEL")
LANGUAGE_MODEL_URL = env.text("MEMORYADMIN_LLM_URL")
LANGUAGE_MODEL_KEY = env.text("MEMORYADMIN_LLM_KEY")
LANGUAGE_MODEL_TIMEOUT = env.number("MEMORYADMIN_LLM_TIMEOUT", 20, least=0.1, kind=float)

# There is no default address: people's words go only where the operator has said.
if bool(LANGUAGE_MODEL) != bool(LANGUAGE_MODEL_URL):
    raise ImproperlyConfigured(
        "Set both MEMORYADMIN_LLM_MODEL and MEMORYADMIN_LLM_URL, or neither."
    )
