from django.shortcuts import render
from django.urls import path

from audit.vocabulary import Via
from memoryadmin.pages.doors import door

app_name = "portal"
urlpatterns = [
    path("", door(Via.PORTAL)(lambda request, actor: render(request, "base.html")), name="home"),
]
