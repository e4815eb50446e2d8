from django.urls import path

from agentsite.dashboard.settings_pages import tool_servers, views

urlpatterns = [
    path("", views.index, name="settings"),
    path("tool-servers/<int:pk>/oauth/<slug:issuer>/", tool_servers.callback, name="tool_server_callback"),
    path("<slug:slug>/", views.show, name="settings_list"),
    path("<slug:slug>/new/", views.edit, name="settings_add"),
    path("<slug:slug>/<slug:pk>/", views.edit, name="settings_edit"),
    path("<slug:slug>/<slug:pk>/<slug:verb>/", views.act, name="settings_act"),
]
