from typing import Any

from django.contrib import admin
from django.db.models import Q, QuerySet
from django.db.models.functions import Now
from django.http import HttpRequest

from agentsite.admin.base import RecordAdmin
from runs_app.models import Worker


@admin.register(Worker)
class WorkerAdmin(RecordAdmin[Worker]):
    list_display = ["id", "host", "pid", "alive", "concurrency", "started_at", "lease_until"]
    list_filter = ["host", "started_at"]
    search_fields = ["id__exact", "host"]
    ordering = ["-started_at"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Worker]:
        return super().get_queryset(request).annotate(alive=Q(lease_until__gt=Now()))

    @admin.display(boolean=True)
    def alive(self, worker: Any) -> bool:
        return bool(worker.alive)
