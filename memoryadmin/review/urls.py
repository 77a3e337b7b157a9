from django.urls import path

from memoryadmin.review import erasing, facts, importing, queue, scopes

app_name = "review"
urlpatterns = [
    path("", queue.waiting, name="home"),
    path("approve", queue.approve, name="approve"),
    path("reject", queue.reject, name="reject"),
    path("clear", queue.clear, name="clear"),
    path("proposals/<uuid:proposal_id>", queue.edit, name="edit"),
    path("decided", queue.decided, name="decided"),
    path("digest", queue.digest, name="digest"),
    path("still-true", scopes.recheck, name="recheck"),
    path("scopes", scopes.index, name="scopes"),
    path("scopes/<uuid:scope_id>", scopes.browse, name="scope"),
    path("scopes/<uuid:scope_id>/add-fact", facts.add, name="add-fact"),
    path("scopes/<uuid:scope_id>/add-procedure", facts.add, {"steps": True}, name="add-procedure"),
    path("scopes/<uuid:scope_id>/import", importing.check, name="import"),
    path("scopes/<uuid:scope_id>/import/keep", importing.keep, name="import-keep"),
    path("scopes/<uuid:scope_id>/export.md", importing.export, name="export"),
    path("facts/<uuid:fact_id>", facts.detail, name="fact"),
    path("facts/<uuid:fact_id>/correct", facts.correct, name="correct"),
    path("facts/<uuid:fact_id>/keep", facts.keep, name="keep"),
    path("facts/<uuid:fact_id>/confirm", facts.confirm, name="confirm"),
    path("facts/retire", facts.retire, name="retire"),
    path("facts/bring-back", facts.bring_back, name="bring-back"),
    path("facts/<uuid:fact_id>/versions/<int:version>/restore", facts.restore, name="restore"),
    path("facts/<uuid:fact_id>/erase", erasing.erase, name="erase"),
    path("receipts/<uuid:receipt_id>", erasing.receipt, name="receipt"),
]
