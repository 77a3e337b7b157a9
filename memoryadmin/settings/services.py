"""The database, cache, job queue, mail, logs and metrics."""

import os
import ssl

from django.core.exceptions import ImproperlyConfigured
from environ import Env

from memoryadmin.settings import environment as env
from memoryadmin.settings.core import DEMO, HOME

# Before NumPy loads. Our matrices are small: on a busy machine its threads only spin.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

_ENCODED = "with the password's special characters percent-encoded"

if env.text("DATABASE_URL"):
    _database = env.parsed(
        "DATABASE_URL",
        Env.db_url_config,
        "",
        f"like postgres://user:password@host/name, {_ENCODED}",
    )
else:
    _database = {"ENGINE": "sqlite3", "NAME": HOME / "db.sqlite3"}

if _database.get("ENGINE", "").endswith("sqlite3"):
    _database["ENGINE"] = "database.sqlite3"
    _database["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 20,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA secure_delete=ON; PRAGMA synchronous=FULL",
    }
elif _database.get("ENGINE", "").endswith("postgresql"):
    _database["ENGINE"] = "database.postgresql"
    _database["DISABLE_SERVER_SIDE_CURSORS"] = True  # A pooler would lose them.
    _database["OPTIONS"] = {
        "connect_timeout": 5,
        **_database.get("OPTIONS", {}),
        "pool": {
            "min_size": 1,
            "max_size": env.number("MEMORYADMIN_DB_CONNECTIONS", 16, least=1),
            "timeout": 10,
            # Pauses between attempts double. Starting afresh keeps them short in a long outage.
            "reconnect_timeout": 5,
        },
    }
else:
    raise ImproperlyConfigured("DATABASE_URL must begin with postgres://, or be left unset.")
DATABASES = {"default": _database}

REDIS_URL = env.text("REDIS_URL")
if REDIS_URL:
    CACHES = {
        "default": {
            "BACKEND": "django.core.cache.backends.redis.RedisCache",
            "LOCATION": REDIS_URL,
            "KEY_FUNCTION": "memoryadmin.signin.cache_keys.hashed",
            "OPTIONS": {"socket_connect_timeout": 2, "socket_timeout": 2},
        }
    }

CELERY_BROKER_URL = REDIS_URL or "memory://"
if REDIS_URL.startswith("rediss://"):  # Left to itself, Celery would accept any certificate.
    CELERY_BROKER_USE_SSL = {"ssl_cert_reqs": ssl.CERT_REQUIRED, "ssl_check_hostname": True}
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_TASK_ALWAYS_EAGER = not REDIS_URL
CELERY_TASK_IGNORE_RESULT = True
CELERY_BEAT_SCHEDULER = "jobs.scheduler:Scheduler"
# A worker discards tasks that it does not know, so two applications must not share a queue.
CELERY_TASK_DEFAULT_QUEUE = "memoryadmin"
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False

_SMTP = f"like smtp+tls://user:password@host:587, {_ENCODED}"
vars().update(env.parsed("EMAIL_URL", Env.email_url_config, "consolemail://", _SMTP))
EMAIL_TIMEOUT = 30
DEFAULT_FROM_EMAIL = env.text("MEMORYADMIN_FROM_EMAIL", "memoryadmin@localhost")

METRICS_TOKEN = env.text("MEMORYADMIN_METRICS_TOKEN")

_LOG_LEVEL = env.text("MEMORYADMIN_LOG_LEVEL", "warning" if DEMO else "info").upper()
if _LOG_LEVEL not in ("INFO", "WARNING"):
    raise ImproperlyConfigured("MEMORYADMIN_LOG_LEVEL must be info or warning.")
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"json": {"()": "memoryadmin.operations.logs.JsonFormatter"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "json"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "memoryadmin": {"level": _LOG_LEVEL},
        "django": {"handlers": []},
        "django.request": {"level": "CRITICAL"},  # Our line for the request says it all.
    },
}
