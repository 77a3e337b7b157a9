"""Importing pasted text or a small file, in the portal and in review: preview, tick, keep."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.core import signing
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext

from accounts.actor import Actor
from accounts.errors import Invalid
from imports import choosing
from imports.choosing import Destination, Line
from memoryadmin.pages.doors import errors_on
from oversight.models.imports import RowResult


class SourceForm(forms.Form):
    text = forms.CharField(
        label=_("Paste it here"),
        required=False,
        strip=False,
        widget=forms.Textarea({"rows": 10, "dir": "auto"}),
    )
    file = forms.FileField(label=_("Or choose a file"), required=False)

    def clean(self) -> None:
        if self.errors:
            return
        text, file = self.cleaned_data["text"], self.cleaned_data["file"]
        if bool(text.strip()) == bool(file):
            message = _("Either paste the text or choose a file, of at most %(most)d MB.")
            self.add_error(
                "text", message % {"most": settings.FILE_UPLOAD_MAX_MEMORY_SIZE // 10**6}
            )
        else:
            self.cleaned_data["data"] = file.read() if file else text.encode()


def preview(actor: Actor, form: SourceForm, where: Destination) -> dict[str, Any] | None:
    """The context of components/import_lines.html, or None if the form is to be shown again."""
    with errors_on(form):
        lines = choosing.preview(actor, where, form.cleaned_data["data"])
        offered = sum(line.outcome.adds_something for line in lines)
        return {
            "lines": [(line, _signer().sign_object(line.fields)) for line in lines],
            "offered": offered,
            "room": where.room(actor),
        }
    return None


def keep(request: HttpRequest, actor: Actor, where: Destination) -> list[Line]:
    """Keep the ticked lines and say how many were. Returns those that were not."""
    try:
        chosen = [
            _signer().unsign_object(line) for line in dict.fromkeys(request.POST.getlist("line"))
        ]
    except signing.BadSignature:
        raise Invalid("line", _("That form is damaged. Load the page again.")) from None
    lines = choosing.keep(actor, where, chosen)
    _report(request, lines)
    return [line for line in lines if not line.outcome.adds_something]


def _report(request: HttpRequest, lines: Sequence[Line]) -> None:
    if not lines:
        messages.info(request, _("Nothing was ticked, so nothing was kept."))
    results = Counter(line.outcome.result for line in lines)
    if kept := results[RowResult.STORED] + results[RowResult.UPDATED]:
        text = ngettext("%(count)d line was kept.", "%(count)d lines were kept.", kept)
        messages.success(request, text % {"count": kept})
    if held := results[RowResult.HELD]:
        text = ngettext(
            "%(count)d line was sent for review. Another reviewer must approve it.",
            "%(count)d lines were sent for review. Another reviewer can approve them together.",
            held,
        )
        messages.info(request, text % {"count": held})
    if any(line.conflicts and line.outcome.result != RowResult.HELD for line in lines):
        messages.warning(request, _("A fact that they may contradict is now under “Still true?”."))


def _signer() -> signing.Signer:
    """Made for each use, so that it follows a new secret."""
    return signing.Signer(salt="pages.importing")
