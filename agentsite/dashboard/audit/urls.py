from django.urls import path

from agentsite.dashboard.audit import views

urlpatterns = [
    path("audit/", views.show, name="audit"),
    path("audit/export/", views.export, name="audit_export"),
]
