from django.urls import path

from memoryadmin.compliance import (
    exports,
    history,
    integrity,
    keys,
    legal_holds,
    people,
    receipts,
    requests,
)

PERSON = "people/<uuid:person_id>"
REQUEST = "requests/<uuid:request_id>"

app_name = "compliance"
urlpatterns = [
    path("", history.events, name="home"),
    path("search", history.search, name="search"),
    path("history.csv", history.download, name="download"),
    path("events/<int:sequence>", history.event, name="event"),
    path("people", people.people, name="people"),
    path(PERSON, people.person, name="person"),
    path(f"{PERSON}/facts", people.facts, name="facts"),
    path(f"{PERSON}/knowledge", people.could_know, name="knowledge"),
    path(f"{PERSON}/restrictions/<uuid:pause_id>/lift", people.lift, name="lift"),
    path("requests", requests.listing, name="requests"),
    path("requests/closed", requests.listing, {"closed": True}, name="closed-requests"),
    path("requests/new", requests.new, name="new-request"),
    path("requests/new/<uuid:person_id>", requests.new, name="new-request-for"),
    path(REQUEST, requests.detail, name="request"),
    path(f"{REQUEST}/extend", requests.extend, name="extend"),
    path(f"{REQUEST}/close", requests.close, name="close"),
    path(f"{REQUEST}/bundle", requests.bundle, name="bundle"),
    path(f"{REQUEST}/restrict", requests.restrict, name="restrict"),
    path(f"{REQUEST}/facts", requests.facts, name="request-facts"),
    path(f"{REQUEST}/facts/<uuid:fact_id>/correct", requests.correct, name="correct"),
    path(f"{REQUEST}/facts/<uuid:fact_id>/erase", requests.erase_fact, name="erase-fact"),
    path(
        f"{REQUEST}/proposals/<uuid:proposal_id>/erase",
        requests.erase_proposal,
        name="erase-proposal",
    ),
    path(f"{REQUEST}/erase", requests.erase_all, {"keep_account": False}, name="erase-person"),
    path(f"{REQUEST}/memory", requests.erase_all, {"keep_account": True}, name="erase-memory"),
    path("holds", legal_holds.listing, name="holds"),
    path("holds/new", legal_holds.new, name="new-hold"),
    path("holds/new/<uuid:person_id>", legal_holds.new, name="new-hold-for"),
    path("holds/<uuid:hold_id>/release", legal_holds.release, name="release"),
    path("erasures", receipts.receipts, name="receipts"),
    path("erasures/<uuid:erasure_id>", receipts.receipt, name="receipt"),
    path("erasures/<uuid:erasure_id>/held-copy", receipts.held_copy, name="held-copy"),
    path("exports", exports.listing, name="exports"),
    path("exports/new", exports.new, name="new-export"),
    path("exports/<uuid:export_id>", exports.download, name="export"),
    path("exports/<uuid:export_id>/remove", exports.remove, name="remove-export"),
    path("keys", keys.listing, name="keys"),
    path("keys/<uuid:key_id>/revoke", keys.revoke, name="revoke-key"),
    path("integrity", integrity.overview, name="integrity"),
    path("integrity/sign", integrity.sign, name="sign"),
    path("integrity/checkpoints.jsonl", integrity.download_checkpoints, name="checkpoints"),
    path("integrity/memoryadmin.pub", integrity.download_key, name="public-key"),
]
