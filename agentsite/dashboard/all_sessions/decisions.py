"""Taking a person's decision on a call, from the form that every page shows."""

from django import forms

from agentsite.dashboard.decorators import AuthenticatedRequest, action, read
from agentsite.dashboard.forms import Text
from runs_app import access
from runs_app.actions import decisions
from runs_app.models import Decision, ToolCall


class DecisionForm(forms.Form):
    """A decision on a call. `waiting_for` and `wait_number` name the wait that the page showed."""

    decision = forms.ChoiceField(choices=Decision.Kind.choices)
    text = Text()
    waiting_for = forms.ChoiceField(choices=ToolCall.Wait.choices, required=False)
    wait_number = forms.IntegerField(required=False)


@action
def decide(request: AuthenticatedRequest, call_id: str) -> None:
    call = ToolCall.objects.get(id=call_id, session__in=access.readable_sessions(request.user))
    decisions.decide(call.id, request.user, **read(DecisionForm, request))
