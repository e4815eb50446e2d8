"""What is remembered of a user, and of each of their end users."""

from typing import Any

from django import forms
from django.db.models import QuerySet
from django.http import QueryDict

from agentsite.dashboard import end_users
from agentsite.dashboard.settings_pages.base import Filter, Group, RowForm, Section, deleting
from runs_app.actions import memories
from runs_app.models import Memory
from runs_app.models.memories import LONGEST
from sessions_app.models.session import LONGEST_END_USER


class MemoryForm(RowForm):
    text = forms.CharField(label="Fact", max_length=LONGEST, widget=forms.Textarea({"rows": 3}))
    end_user = forms.CharField(
        max_length=LONGEST_END_USER,
        required=False,
        strip=False,
        help_text="Only this end user's sessions recall it. Empty: only your own do.",
    )

    columns = ("text", "end_user")
    layout = (Group("Memory", ("text", "end_user"), "One lasting fact about you or one of your end users."),)

    def prepare(self) -> None:
        """A fact stays with the person that it is about."""
        if self.row._state.adding:
            self.initial["end_user"] = end_users.asked(self.request.GET)
        else:
            self.fields["end_user"].disabled = True

    def save(self) -> None:
        memories.save(self.filled())


def _narrow(rows: QuerySet[Memory], query: QueryDict) -> tuple[QuerySet[Memory], dict[str, Any]]:
    """Keep the user's own, or one end user's, or all end users'."""
    end_user = end_users.asked(query)
    all_of_them = bool(query.get("end_users")) and not end_user
    rows = rows.exclude(end_user="") if all_of_them else rows.filter(end_user=end_user)
    return rows, {"end_user": end_user, "of_end_users": all_of_them or bool(end_user)}


def _query(memory: Memory) -> dict[str, str]:
    return {"end_user": memory.end_user} if memory.end_user else {}


SECTION = Section(
    slug="memories",
    title="Memories",
    noun="memory",
    purpose="Facts that agents recall in later sessions. Yours and each end user's are kept apart.",
    rows=lambda user: Memory.objects.filter(owner=user).order_by("-created_at", "id"),
    form=MemoryForm,
    new=lambda user: Memory(owner=user),
    verbs={"delete": deleting(memories.delete)},
    filter=Filter("agentsite/settings/memories_filter.html", _narrow, _query),
)
