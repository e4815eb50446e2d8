from django.urls import path

from agentsite.dashboard.teams import views
from agentsite.dashboard.views import session

urlpatterns = [
    path("projects/switch/", views.switch, name="project_switch"),
    path("sessions/<slug:session_id>/shares/", views.show_shares, name="session_shares"),
    path("sessions/<slug:session_id>/share/", views.share, name="session_share"),
    path("sessions/<slug:session_id>/unshare/", views.unshare, name="session_unshare"),
    path("sessions/<slug:session_id>/deletion/", session.confirm_deletion, name="session_deletion"),
]
