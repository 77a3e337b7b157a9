from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _

from accounts.actions.branding import LOGO_TOO_LARGE, set_branding
from accounts.actor import Actor
from audit.vocabulary import Via
from memoryadmin.console.rendering import show
from memoryadmin.pages.branding import brand_of
from memoryadmin.pages.doors import door, errors_on
from memoryadmin.pages.forms import posted
from memoryadmin.pages.shown import SettingsForm


class BrandingForm(SettingsForm):
    accent = forms.CharField(
        label=_("Accent colour"),
        help_text=_(
            "Such as #1d4ed8. It is made darker or lighter where text would be hard to read."
        ),
        required=False,
    )
    logo = forms.FileField(
        label=_("Logo"),
        help_text=_("A PNG, JPEG or WebP image of up to 1 MB. It is shown on white."),
        required=False,
        widget=forms.FileInput({"accept": "image/png,image/jpeg,image/webp"}),
    )
    remove_logo = forms.BooleanField(label=_("Remove the logo"), required=False)

    def new_logo(self) -> bytes | None:
        if upload := self.cleaned_data["logo"]:
            return upload.read()
        return b"" if self.cleaned_data.get("remove_logo") else None


@door(Via.CONSOLE, "GET", "POST")
def branding(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    brand = brand_of(actor.tenant)
    form = BrandingForm(posted(request), request.FILES or None, initial={"accent": brand.accent})
    if not brand.logo_url:
        del form.fields["remove_logo"]
    # Django drops an upload that it cannot hold in memory, as if none had been chosen.
    length = int(request.headers.get("Content-Length") or 0)
    if form.is_bound and length > settings.FILE_UPLOAD_MAX_MEMORY_SIZE:
        form.add_error("logo", LOGO_TOO_LARGE)
    if form.is_valid():
        with errors_on(form):
            set_branding(actor, accent=form.cleaned_data["accent"], logo=form.new_logo())
            messages.success(request, _("Branding saved. This page now looks as the portal does."))
            return redirect("console:branding")
    return show(request, "branding", form=form, brand=brand)
