from django.urls import path

from agentsite.dashboard.settings_pages import views

urlpatterns = [
    path("", views.index, name="settings"),
    path("<slug:slug>/", views.show, name="settings_list"),
    path("<slug:slug>/new/", views.edit, name="settings_add"),
    path("<slug:slug>/<slug:pk>/", views.edit, name="settings_edit"),
    path("<slug:slug>/<slug:pk>/<slug:verb>/", views.act, name="settings_act"),
]
