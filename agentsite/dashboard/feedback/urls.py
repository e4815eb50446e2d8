from django.urls import path

from agentsite.dashboard.feedback import views

urlpatterns = [
    path("feedback/", views.index, name="feedback"),
    path("runs/<slug:run_id>/feedback/", views.give, name="run_feedback"),
    path("sessions/<slug:session_id>/feedback/", views.own, name="session_feedback"),
]
