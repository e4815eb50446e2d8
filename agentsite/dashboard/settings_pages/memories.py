"""What is remembered of a user."""

from django import forms

from agentsite.dashboard.settings_pages.base import Group, RowForm, Section, deleting
from runs_app.actions import memories
from runs_app.models import Memory
from runs_app.models.memories import LONGEST


class MemoryForm(RowForm):
    text = forms.CharField(label="Fact", max_length=LONGEST, widget=forms.Textarea({"rows": 3}))

    columns = ("text",)
    layout = (Group("Memory", ("text",), "One lasting fact about you or your work."),)

    def save(self) -> None:
        memories.save(self.filled())


SECTION = Section(
    slug="memories",
    title="Memories",
    noun="memory",
    purpose="Facts about you that agents recall in later sessions.",
    rows=lambda user: Memory.objects.filter(owner=user).order_by("-created_at", "id"),
    form=MemoryForm,
    new=lambda user: Memory(owner=user),
    verbs={"delete": deleting(memories.delete)},
)
