from django.urls import URLPattern

app_name = "mcp"
urlpatterns: list[URLPattern] = []
