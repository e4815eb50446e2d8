from django.urls import path

from agentsite.dashboard.review import views

urlpatterns = [
    path("changes/", views.show, name="changes"),
    path("changes/files/", views.files, name="changes_files"),
    path("changes/patch/", views.patch, name="changes_patch"),
    path("changes/push/", views.push, name="changes_push"),
    path("merge/", views.preview_merge, name="merge"),
    path("merge/start/", views.merge, name="merge_start"),
]
