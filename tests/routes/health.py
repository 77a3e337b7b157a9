from tests.routes import EVERYONE, Route

ROUTES = [Route("healthz", "GET", EVERYONE)]
