"""The real settings, in a throwaway data folder. TEST_DATABASE_URL selects PostgreSQL."""

import atexit
import os
import shutil
import tempfile

_home = tempfile.mkdtemp(prefix="memoryadmin-test-")
atexit.register(shutil.rmtree, _home, ignore_errors=True)
for _name in [name for name in os.environ if name.startswith("MEMORYADMIN_")]:
    del os.environ[_name]
os.environ |= {
    "MEMORYADMIN_HOME": _home,
    "DATABASE_URL": os.environ.get("TEST_DATABASE_URL", ""),
    "REDIS_URL": "",
    # Playwright runs an event loop in the test's thread.
    "DJANGO_ALLOW_ASYNC_UNSAFE": "true",
}

from memoryadmin import home  # noqa: E402

home.create_secret()

from memoryadmin.settings import *  # noqa: E402, F403
from memoryadmin.settings import DATABASES  # noqa: E402

_database = DATABASES["default"]
if os.environ["DATABASE_URL"]:
    _database["TEST"] = {"NAME": f"memoryadmin_test_{os.getpid()}"}
else:  # A file, so that threads can share it and its bytes can be searched.
    _database["TEST"] = {"NAME": f"{_home}/test.sqlite3"}
    _database["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True  # Or each test client would index every static file.
