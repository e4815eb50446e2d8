from django.urls import URLPattern

app_name = "agui"
urlpatterns: list[URLPattern] = []
