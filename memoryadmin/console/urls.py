from django.shortcuts import render
from django.urls import path

from audit.vocabulary import Via
from memoryadmin.pages.doors import door

app_name = "console"
urlpatterns = [
    path("", door(Via.CONSOLE)(lambda request, actor: render(request, "base.html")), name="home"),
]
