from accounts.actions import credentials, staff
from facts.erasure.erase import erase_person
from imports import actions as imports
from tests.routes import Route

ADMIN = {"admin"}


def agent(scene):
    return [scene.tenant.agents.get(name="helper").pk]


def key(scene):
    return [credentials.issue_app_key(scene.operator, name="Spare").credential.pk]


def scope(scene):
    return [scene.team.pk]


def person(scene):
    return [scene.person("ben").pk]


def invited(scene):
    issued = staff.invite_new(scene.operator, "Ivy", admin=False, compliance=False)
    return [issued.credential.person_id]


def batch(scene):
    uploaded = imports.upload(scene.operator, b"text\nLikes tea.", user="ana", agent="helper")
    imports.advance(uploaded)
    return [uploaded.pk]


def receipt(scene):
    return [erase_person(scene.operator, scene.person("gone")).pk]


def nothing(scene):
    return []


PAGES = {
    nothing: "home start agents keys scopes people staff imports receipts",
    scope: "scope",
    batch: "import import-progress import-report",
    receipt: "receipt",
}
FORMS = {
    nothing: "agent-new key-new scope-new invite policy playground playground-recall import-new "
    "settings tenant-erase branding",
    agent: "agent agent-rollback",
    key: "key-rotate key-revoke",
    scope: "scope-erase",
    person: "person person-deactivate person-erase",
}
BUTTONS = {
    nothing: "policy-undo policy-bring-back",
    agent: "agent-stop agent-restart",
    scope: "scope-rules scope-add-person scope-add-agent",
    lambda scene: scope(scene) + person(scene): "scope-role",
    invited: "person-invite person-withdraw person-reactivate",
    batch: "import-start import-cancel",
}

ROUTES = [
    Route(f"console:{name}", method, ADMIN, args)
    for table, methods in ((PAGES, ["GET"]), (FORMS, ["GET", "POST"]), (BUTTONS, ["POST"]))
    for args, names in table.items()
    for name in names.split()
    for method in methods
]
