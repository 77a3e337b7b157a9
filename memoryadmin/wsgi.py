"""The application, with its routes and its model loaded, so that no request waits for them."""

from importlib import import_module

from django.conf import settings
from django.core.wsgi import get_wsgi_application

application = get_wsgi_application()

import_module(settings.ROOT_URLCONF)
import_module("facts.reader").reader()
