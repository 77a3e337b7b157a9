import django_stubs_ext

from memoryadmin import home
from memoryadmin.settings import environment as env

django_stubs_ext.monkeypatch()

HOME = home.folder()
JOURNAL_DIR = HOME / "journal"
EXPORT_DIR = HOME / "exports"

SECRET_KEY, *SECRET_KEY_FALLBACKS = home.secret_keys()
DEBUG = False
DEMO = env.flag("MEMORYADMIN_DEMO")
MODEL_FOLDER = env.text("MEMORYADMIN_MODELS")
# Whether addresses that tenants enter, for webhooks and sign-on, may be on private networks.
ALLOW_PRIVATE_ADDRESSES = env.flag("MEMORYADMIN_ALLOW_PRIVATE_ADDRESSES")

INSTALLED_APPS = [
    "memoryadmin",
    "memoryadmin.pages",
    "imports",
    "oversight",
    "facts",
    "conversations",
    "accounts",
    "audit",
    "jobs",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "allauth",
    "allauth.account",
    "allauth.mfa",
    "django_htmx",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "guardian",
    "rest_framework",
    "simple_history",
]

AUTH_USER_MODEL = "accounts.User"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
ANONYMOUS_USER_NAME = None  # django-guardian would otherwise make a user that belongs to nobody.
SIMPLE_HISTORY_HISTORY_CHANGE_REASON_USE_TEXT_FIELD = True

LANGUAGE_CODE = "en-gb"
# The portal's languages, each with a catalogue in memoryadmin/locale.
LANGUAGES = [
    ("en-gb", "English"),
    ("de", "German"),
    ("es", "Spanish"),
    ("fr", "French"),
    ("ja", "Japanese"),
]
LANGUAGE_COOKIE_NAME = "portal_language"
TIME_ZONE = "UTC"
