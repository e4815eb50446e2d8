from django.contrib import admin
from django.utils.text import Truncator

from agentsite.admin.base import RecordAdmin, link
from runs_app.models import Feedback, Run


@admin.register(Feedback)
class FeedbackAdmin(RecordAdmin[Feedback]):
    list_display = ["at", "score", "opening", "user", "end_user", link("run_id", Run)]
    list_select_related = ["user"]
    list_filter = ["score", "at"]
    search_fields = ["comment", "end_user__exact", "run__id__exact"]
    search_help_text = "Finds a comment, an end user, or the id of a run."
    ordering = ["-at"]

    @admin.display(description="comment")
    def opening(self, row: Feedback) -> str:
        return Truncator(row.comment).chars(80)
