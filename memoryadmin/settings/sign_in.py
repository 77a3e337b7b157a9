"""Staff sign-in, by django-allauth."""

from memoryadmin.settings import environment as env
from memoryadmin.settings.core import INSTALLED_APPS
from memoryadmin.settings.services import REDIS_URL

INSTALLED_APPS += ["memoryadmin.signin"]

AUTHENTICATION_BACKENDS = [
    "allauth.account.auth_backends.AuthenticationBackend",
    "guardian.backends.ObjectPermissionBackend",
]
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "start"
PASSWORD_RESET_TIMEOUT = 60 * 60

_VALIDATORS = "django.contrib.auth.password_validation"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"{_VALIDATORS}.MinimumLengthValidator", "OPTIONS": {"min_length": 12}},
    {"NAME": f"{_VALIDATORS}.UserAttributeSimilarityValidator"},
    {"NAME": f"{_VALIDATORS}.CommonPasswordValidator"},
    {"NAME": f"{_VALIDATORS}.NumericPasswordValidator"},
]

ACCOUNT_ADAPTER = "memoryadmin.signin.adapters.AccountAdapter"
ACCOUNT_LOGIN_METHODS = {"email"}
ACCOUNT_SIGNUP_FIELDS = ["email*", "password1*"]
ACCOUNT_USER_MODEL_USERNAME_FIELD = None
ACCOUNT_EMAIL_VERIFICATION = "none"  # The invitation is the proof. An address grants nothing.
ACCOUNT_EMAIL_UNKNOWN_ACCOUNTS = False
ACCOUNT_EMAIL_NOTIFICATIONS = True
ACCOUNT_EMAIL_SUBJECT_PREFIX = "[memoryadmin] "
ACCOUNT_SESSION_REMEMBER = False
ACCOUNT_REAUTHENTICATION_TIMEOUT = 10 * 60  # Time to install an authenticator app.
ACCOUNT_RATE_LIMITS = {"invitation": "10/m/ip", "sign_on": "120/m/ip", "register_app": "60/m/ip"}
ACCOUNT_FORMS = {
    "login": "memoryadmin.signin.forms.SignInForm",
    "change_password": "memoryadmin.signin.forms.ChangePasswordForm",
    "reset_password_from_key": "memoryadmin.signin.forms.NewPasswordForm",
}
ALLAUTH_TRUSTED_PROXY_COUNT = env.number("MEMORYADMIN_TRUSTED_PROXIES", 0, least=0)

MFA_ADAPTER = "memoryadmin.signin.adapters.SecondFactorAdapter"
MFA_TOTP_ISSUER = "memoryadmin"
MFA_TOTP_TOLERANCE = 1
MFA_ALLOW_UNVERIFIED_EMAIL = True

if not REDIS_URL:  # Limits and used codes are in the cache, so every process must see the same one.
    CACHES = {
        "default": {
            "BACKEND": "django.core.cache.backends.db.DatabaseCache",
            "LOCATION": "shared_cache",
            "KEY_FUNCTION": "memoryadmin.signin.cache_keys.hashed",
            "OPTIONS": {"MAX_ENTRIES": 50_000},  # A full cache forgets, and so lifts limits.
        }
    }
