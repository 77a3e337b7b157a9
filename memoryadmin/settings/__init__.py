"""Settings, from the environment. docs/settings.md lists the variables."""

# ruff: noqa: F403
from memoryadmin.settings.core import *
from memoryadmin.settings.language_model import *
from memoryadmin.settings.oauth import *
from memoryadmin.settings.services import *
from memoryadmin.settings.sign_in import *
from memoryadmin.settings.web import *
