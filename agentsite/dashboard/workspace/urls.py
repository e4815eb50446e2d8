from django.urls import path

from agentsite.dashboard.workspace import views

urlpatterns = [
    path("", views.browse, name="workspace"),
    path("view/", views.view, name="workspace_view"),
    path("download/", views.download, name="workspace_download"),
    path("image/", views.image, name="workspace_image"),
    path("zip/", views.download_all, name="workspace_zip"),
    path("diff/", views.diff, name="workspace_diff"),
    path("upload/", views.upload, name="workspace_upload"),
    path("delete/", views.delete, name="workspace_delete"),
]
