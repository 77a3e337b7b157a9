from django.shortcuts import render
from django.urls import path

from audit.vocabulary import Via
from memoryadmin.pages.doors import door

app_name = "compliance"
urlpatterns = [
    path(
        "", door(Via.COMPLIANCE)(lambda request, actor: render(request, "base.html")), name="home"
    ),
]
