"""Every column that could hold text, our libraries' too, is erased or declared free of it."""

from django.apps import apps

from tests.facts.test_erase import plant
from tests.world import ok

CONTENT = "text steps pitfalls topic conversation run tool field quote"

# Gone, or emptied, once their person is erased.
ERASED = {
    "facts.Fact": f"{CONTENT} commitment_key",
    "facts.HistoricalFact": f"{CONTENT} commitment_key",
    "facts.Proposal": f"{CONTENT} past",
    "facts.FactIndex": "sentence subject",
    "facts.Erasure": "held_copy",  # When the hold is released.
    "facts.HeldPart": "rows",  # Likewise.
    "conversations.Conversation": "name state summary",
    "conversations.Turn": "text words vectors",
    "facts.Search": "encrypted_wordings",
    "conversations.Step": "run tool text words",
    "accounts.Person": "external_id name email salt",
    "accounts.Note": "text",
    "accounts.OAuthToken": "digest code_challenge redirect_uri",
    "accounts.User": "email",
    "account.EmailAddress": "email",
    "mfa.Authenticator": "data",
    "oversight.ImportRow": "encrypted_content",
}
# The same, but other people's rows keep using them.
ERASED_WITH_THEIR_ROW = {"accounts.Credential": "name", "sessions.Session": "session_data"}
# Names and settings that a tenant's admins or the operator chose. A tenant's go with the tenant.
SETTINGS = {
    "accounts.Tenant": "slug name app_url policy_settings",
    "accounts.Branding": "accent logo logo_digest",
    "accounts.Agent": "name tools",
    "accounts.Scope": "name",
    "accounts.Credential": "projects",
    "accounts.Provider": "issuer client_id user_claim audience",
    "accounts.OperatorKey": "name",
    "oversight.Webhook": "url",
    # What an MCP app says about itself. Once its tokens are gone, nothing ties it to a person.
    "oauth2_provider.Application": "client_id name redirect_uris client_secret allowed_origins "
    "post_logout_redirect_uris",
    "oversight.PersonRequest": "external_reference",  # Emptied if it names an erased person.
}
# Ids, codes, numbers, hashes and secrets that the server made.
FREE_OF_TEXT = {
    "facts.HistoricalFact": "history_change_reason",
    "facts.FactIndex": "model",
    "facts.Proposal": "reasons coexists_with",
    "facts.Recall": "items why_empty used",
    "facts.Erasure": "action person_key reach counts",
    "facts.Tombstone": "digest",
    "conversations.Turn": "encoded_by",
    "facts.Search": "spared",
    "facts.Unfinished": "turn_ids",
    "facts.Removal": "person_key words names",
    "conversations.Step": "result",
    "accounts.Tenant": "pepper",
    "accounts.User": "password",
    "accounts.Person": "key",
    "accounts.Agent": "salt",
    "accounts.Credential": "digest hint",
    "accounts.OperatorKey": "digest hint",
    "accounts.Attempt": "key request result",
    "accounts.Pause": "person_key",
    "accounts.Hold": "person_key",
    "accounts.Provider": "encrypted_secret",
    "accounts.ProviderLogin": "subject_key",
    "audit.Chain": "head",
    "audit.Event": "action via reason details commitment previous hash",
    "jobs.Job": "task ids",
    "oversight.Export": "via filters chain_head",
    "oversight.Import": "columns ignored_columns possible_owners",
    "oversight.ImportRow": "person_key reasons",
    "oversight.Webhook": "encrypted_secret actions failure",
    "pages.Submission": "key reply",  # Encrypted with a key that only the browser can supply.
    "auth.Permission": "name codename",
    "contenttypes.ContentType": "app_label model",
    "sessions.Session": "session_key",
}
NEVER_WRITTEN = {
    "admin.LogEntry": "object_id object_repr change_message",
    "auth.Group": "name",
    "oauth2_provider.AccessToken": "token token_checksum scope resource",
    "oauth2_provider.DeviceGrant": "device_code user_code scope client_id",
    "oauth2_provider.Grant": "code redirect_uri scope code_challenge nonce claims resource",
    "oauth2_provider.IDToken": "scope",
    "oauth2_provider.RefreshToken": "token token_checksum resource",
    "account.EmailConfirmation": "key",
    "guardian.UserObjectPermission": "object_pk",
    "guardian.GroupObjectPermission": "object_pk",
}
HOLDS_NO_TEXT = ("Auto", "Boolean", "Date", "Integer", "Float", "UUID", "ForeignKey", "OneToOne")


def columns(*declarations):
    return [
        (model, name)
        for declared in declarations
        for model, names in declared.items()
        for name in names.split()
    ]


def test_every_column_is_accounted_for():
    found = [
        (model._meta.label, field.name)
        for model in apps.get_models(include_auto_created=True)
        for field in model._meta.concrete_fields
        if not field.choices
        and not any(kind in field.get_internal_type() for kind in HOLDS_NO_TEXT)
    ]
    declared = columns(ERASED, ERASED_WITH_THEIR_ROW, SETTINGS, FREE_OF_TEXT, NEVER_WRITTEN)
    assert sorted(found) == sorted(declared)


def test_erased_columns_are_empty_once_everyone_is_erased(acme):
    plant(acme)
    acme.staff("ana", compliance=True)
    ok(
        acme.app.put(
            "/scopes/team", {"kind": "group", "members": [{"user": "ana", "role": "reader"}]}
        )
    )
    for user in acme.tenant.people.values_list("external_id", flat=True):
        ok(acme.app.post("/erasures", {"user": user}))
    for model, name in columns(ERASED, NEVER_WRITTEN):
        values = apps.get_model(model)._default_manager.values_list(name, flat=True)
        assert not any(values), (model, name)
