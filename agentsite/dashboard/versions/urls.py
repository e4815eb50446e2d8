from django.urls import path

from agentsite.dashboard.versions import views

urlpatterns = [
    path("agents/<str:name>/versions/", views.history, name="versions"),
    path("agents/<str:name>/versions/<int:number>/", views.show, name="version"),
    path("agents/<str:name>/versions/<int:number>/publish/", views.publish, name="version_publish"),
    path("agents/<str:name>/versions/<int:number>/try/", views.try_out, name="version_try"),
    path("sessions/<slug:session_id>/unpin/<int:number>/", views.unpin, name="session_unpin"),
]
