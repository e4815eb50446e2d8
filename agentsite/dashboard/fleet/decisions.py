"""Taking a person's decision on a call, from the form that every page shows."""

from django import forms

from agentsite.dashboard.forms import Text
from agentsite.dashboard.views.doors import Request, action, read
from runs_app.actions import decisions
from runs_app.models import Decision, ToolCall
from sessions_app.models import Session


class DecisionForm(forms.Form):
    """`waiting_for` and `wait_number` name the wait that the page showed."""

    decision = forms.ChoiceField(choices=Decision.Kind.choices)
    text = Text()
    waiting_for = forms.ChoiceField(choices=ToolCall.Wait.choices, required=False)
    wait_number = forms.IntegerField(required=False)


@action
def decide(request: Request, call_id: str) -> None:
    call = ToolCall.objects.get(id=call_id, session__in=Session.objects.readable_by(request.user))
    decisions.decide(call.id, request.user, **read(DecisionForm, request))
