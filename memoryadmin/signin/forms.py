from typing import Any

from allauth.account import forms as allauth
from django import forms
from django.contrib.auth.password_validation import validate_password
from django.utils.translation import gettext_lazy as _

from accounts.models import User
from accounts.outbound import MAX_URL
from audit.vocabulary import Action
from oversight.actions.webhooks import DEFAULT_ACTIONS

PASSWORD_HELP = _("At least 12 characters. A few unrelated words work well.")


class Plain(forms.Form):
    """One of allauth's forms, without placeholders that repeat the labels or a list of rules."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name, field in self.fields.items():
            field.widget.attrs.pop("placeholder", None)
            field.help_text = PASSWORD_HELP if name == "password1" else ""


class SignInForm(Plain, allauth.LoginForm):
    pass


class ChangePasswordForm(Plain, allauth.ChangePasswordForm):
    pass


class NewPasswordForm(Plain, allauth.ResetPasswordKeyForm):
    pass


class NewLoginForm(forms.Form):
    email = forms.EmailField(
        label=_("Email"), max_length=254, widget=forms.EmailInput({"autocomplete": "username"})
    )
    password = forms.CharField(
        label=_("Password"),
        help_text=PASSWORD_HELP,
        max_length=1000,
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )
    again = forms.CharField(
        label=_("Password again"),
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )

    def clean_password(self) -> str:
        password = self.cleaned_data["password"]
        validate_password(password, User(email=self.cleaned_data.get("email")))
        return password

    def clean_again(self) -> str:
        again = self.cleaned_data["again"]
        if again != self.cleaned_data.get("password", again):
            raise forms.ValidationError(_("The two passwords differ."))
        return again


class OrganisationForm(forms.Form):
    slug = forms.SlugField(
        label=_("Your organisation's short name"),
        help_text=_("Your admin can tell you what it is."),
        max_length=50,
        widget=forms.TextInput({"autocapitalize": "none", "spellcheck": "false"}),
    )


class ProviderForm(forms.Form):
    issuer = forms.CharField(
        label=_("Issuer"),
        help_text=_("The provider's address, exactly as its tokens give it."),
        max_length=MAX_URL,
        widget=forms.URLInput,
    )
    client_id = forms.CharField(label=_("Client ID"), max_length=255)
    client_secret = forms.CharField(
        label=_("Client secret"),
        help_text=_("It is never shown again. Leave it empty to keep the one you gave before."),
        required=False,
        max_length=1000,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )
    user_claim = forms.CharField(
        label=_("Claim that identifies a person"),
        help_text=_(
            "It must hold the id that your app uses, and people must not be able to edit it."
        ),
        initial="sub",
        max_length=100,
    )
    audience = forms.CharField(
        label=_("Audience for token exchange"),
        help_text=_("An agent that holds a person's token for this audience may act for them."),
        required=False,
        max_length=255,
    )
    admits_new_people = forms.BooleanField(
        label=_("Add people on their first sign-in"),
        help_text=_("Otherwise, only people whom your app has already named can sign in."),
        required=False,
    )


class WebhookForm(forms.Form):
    url = forms.CharField(label=_("Endpoint URL"), max_length=MAX_URL, widget=forms.URLInput)
    events = forms.ChoiceField(
        label=_("What to send"),
        choices=[
            ("changes", _("Changes to facts, and erasures")),
            ("everything", _("Every event in the history")),
        ],
        initial="changes",
        widget=forms.RadioSelect,
    )

    @property
    def actions(self) -> tuple[str, ...]:
        return DEFAULT_ACTIONS if self.cleaned_data["events"] == "changes" else tuple(Action)
