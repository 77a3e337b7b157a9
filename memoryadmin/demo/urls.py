from django.urls import path

from memoryadmin.demo import views

app_name = "demo"
urlpatterns = [
    path("", views.choose, name="home"),
    path("as/<slug:role>", views.sign_in, name="sign-in"),
]
