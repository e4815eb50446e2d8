"""What the pages of models and of agents share."""

from django import forms
from django.core.exceptions import ValidationError

from agentsite.dashboard.decorators import AuthenticatedRequest, read
from agentsite.dashboard.settings_pages.base import RowForm, Verb
from runs_app.actions import catalog
from runs_app.models import Agent, LanguageModel


class RevisedForm(RowForm):
    """Posts the revision that it showed (settings/revision.html), so that a stale tab undoes no change unseen."""

    def require_current(self) -> None:
        """Call it once the row is filled. The form that comes back names the present revision."""
        seen = self.request.POST.get("revision", "")
        if self.row.pk and seen not in ("", str(self.row.revision_id)) and self.row.changed_fields():
            raise ValidationError(
                "It was changed after you opened this page. Open it in another tab to see how, "
                "or save again to replace that change with what is below."
            )


class SuccessorForm(forms.Form):
    successor = forms.ModelChoiceField(LanguageModel.objects.active(), label="Move its agents to", required=False)


def _retire(request: AuthenticatedRequest, row: LanguageModel | Agent) -> str:
    catalog.retire(row, read(SuccessorForm, request)["successor"])
    return f"{row.name} is retired."


def _restore(request: AuthenticatedRequest, row: LanguageModel | Agent) -> str:
    catalog.restore(row)
    return f"{row.name} is offered again."


RETIRING: dict[str, Verb] = {"retire": _retire, "restore": _restore}
