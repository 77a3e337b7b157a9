from django.urls import include, path

from memoryadmin.admin import site
from memoryadmin.signin import invitations, single_sign_on

urlpatterns = [
    path("invitation/<str:secret>", invitations.invitation, name="invitation"),
    path("accounts/", include("memoryadmin.signin.account_pages")),
    path("sso", single_sign_on.choose, name="sso-choose"),
    path("sso/<slug:slug>", single_sign_on.begin, name="sso"),
    path("sso/<slug:slug>/callback", single_sign_on.callback, name="sso-callback"),
    path("admin/", site.urls),
]
