from tests.routes import EVERYONE, Route

ROUTES = [
    Route("healthz", "GET", EVERYONE),
    Route("readyz", "GET", EVERYONE),
    Route("metrics", "GET", set()),  # It has a token of its own.
]
