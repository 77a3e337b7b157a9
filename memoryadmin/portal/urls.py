from django.urls import path

from memoryadmin.portal import (
    changes,
    connections,
    consent,
    conversations,
    erasing,
    importing,
    memory,
    privacy,
    waiting,
)

FACT = "facts/<uuid:fact_id>"
PROPOSAL = "waiting/<uuid:proposal_id>"
CONVERSATION = "conversations/<uuid:conversation_id>"

app_name = "portal"
urlpatterns = [
    path("", memory.in_use, name="home"),
    path("facts/stopped", memory.stopped, name="stopped"),
    path("facts/add", changes.add, name="add"),
    path("facts/add-procedure", changes.add, {"is_procedure": True}, name="add-procedure"),
    path("facts/import", importing.check, name="import"),
    path("facts/import/keep", importing.keep, name="import-keep"),
    path("facts/pin", changes.pin, name="pin"),
    path("facts/stop", changes.stop, name="stop"),
    path("facts/bring-back", changes.bring_back, name="bring-back"),
    path("facts/erase", erasing.facts, name="erase-facts"),
    path(FACT, memory.why, name="fact"),
    path(f"{FACT}/correct", changes.correct, name="correct"),
    path(f"{FACT}/adjust", changes.adjust, name="adjust"),
    path(f"{FACT}/expiry", changes.expiry, name="expiry"),
    path(f"{FACT}/confirm", waiting.confirm, name="confirm"),
    path(f"{FACT}/versions/<int:version>/restore", changes.restore, name="restore"),
    path("shared", memory.shared, name="shared"),
    path("waiting", waiting.waiting, name="waiting"),
    path(f"{PROPOSAL}/decide", waiting.decide, name="decide"),
    path(f"{PROPOSAL}/reword", waiting.reword, name="reword"),
    path("conversations", conversations.conversations, name="conversations"),
    path(CONVERSATION, conversations.conversation, name="conversation"),
    path(f"{CONVERSATION}/erase", erasing.conversation, name="erase-conversation"),
    path(f"{CONVERSATION}/private", erasing.conversation, {"private": True}, name="make-private"),
    path("pause", privacy.pause, name="pause"),
    path("pause/<uuid:pause_id>/resume", privacy.resume, name="resume"),
    path("apps", connections.connect, name="connections"),
    path("apps/authorize", consent.authorize, name="authorize"),
    path("apps/<uuid:credential_id>/disconnect", connections.disconnect, name="disconnect"),
    path("who-has-looked", privacy.looks, name="looks"),
    path("data", privacy.data, name="data"),
    path("data/download.json", privacy.download, {"file_format": "json"}, name="download-json"),
    path("data/download.csv", privacy.download, {"file_format": "csv"}, name="download-csv"),
    path("data/consents/<uuid:consent_id>/withdraw", erasing.consent, name="withdraw-consent"),
    path("data/erase", erasing.everything, name="erase-everything"),
    path("data/receipts/<uuid:erasure_id>", erasing.receipt, name="receipt"),
]
