from django.contrib import admin
from django.urls import include, path

from memoryadmin.pages import entrances

urlpatterns = [
    path("invitation/<str:secret>", entrances.link, name="invitation"),
    path("accounts/", include("allauth.urls")),
    path("admin/", admin.site.urls),
]
