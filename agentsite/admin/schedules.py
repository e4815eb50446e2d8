from functools import partial

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from agentsite.admin.base import OwnedAdmin
from runs_app.actions import schedules
from runs_app.models import Schedule


@admin.register(Schedule)
class ScheduleAdmin(OwnedAdmin[Schedule]):
    list_display = ["name", "owner", "cron", "time_zone", "agent", "paused", "next_at", "last_at", "last_error"]
    list_select_related = ["owner", "agent"]
    list_defer = ("input", "agent__instructions")
    list_filter = ["paused", "project", "agent", "repository"]
    search_fields = ["name", "input", "owner__username"]
    readonly_fields = ["next_at", "last_at", "last_session", "last_error"]
    actions = ["pause", "resume", "run_now"]

    @admin.action(description="Pause selected schedules")
    def pause(self, request: HttpRequest, queryset: QuerySet[Schedule]) -> None:
        self.apply(request, queryset, partial(schedules.set_paused, paused=True), "Paused")

    @admin.action(description="Resume selected schedules")
    def resume(self, request: HttpRequest, queryset: QuerySet[Schedule]) -> None:
        self.apply(request, queryset, partial(schedules.set_paused, paused=False), "Resumed")

    @admin.action(description="Run selected schedules now")
    def run_now(self, request: HttpRequest, queryset: QuerySet[Schedule]) -> None:
        self.apply(request, queryset, schedules.run_now, "Started")

    def save(self, request: HttpRequest, row: Schedule) -> None:
        schedules.save(row)

    def remove(self, row: Schedule) -> None:
        schedules.delete(row)
