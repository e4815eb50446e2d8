"""runs/ID/feedback/"""

from typing import TypedDict

from django.db.models import QuerySet
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.routers import SimpleRouter

from agentsite.api.fields import Body, Text, Whole
from agentsite.api.schema import extend_schema, serializer_for
from agentsite.api.views.base import Resource
from runs_app import access
from runs_app.actions import feedback
from runs_app.models import Feedback, Run
from sessions_app.payloads import timestamp


class FeedbackShape(TypedDict):
    run: str
    score: int
    comment: str
    user: str
    end_user: str | None
    at: str


def _payload(row: Feedback) -> FeedbackShape:
    return {
        "run": row.run_id,
        "score": row.score,
        "comment": row.comment,
        "user": row.user.get_username(),
        "end_user": row.end_user or None,
        "at": timestamp(row.at),
    }


FeedbackOut = serializer_for(_payload)


class FeedbackBody(Body):
    component = "NewFeedback"

    score = Whole(help_text="1 for a good answer, -1 for a bad one.")
    comment = Text(required=False, allow_blank=True, help_text="If it is left out, your earlier one stays.")


class RunFeedback(Resource[Run]):
    queryset = Run.objects.none()
    serializer_class = FeedbackOut

    def get_queryset(self) -> QuerySet[Run]:
        return access.readable(self.caller, Run.objects.all(), "session__owner")

    @extend_schema(responses=FeedbackOut(many=True))
    @action(["GET"], detail=True)
    def feedback(self, request: Request, pk: str) -> Response:
        """Everyone's feedback on the run, oldest first. An end user gets only their own."""
        rows = feedback.given_by(self.caller) if isinstance(self.caller, access.EndUser) else Feedback.objects.all()
        return self.page(rows.filter(run=self.get_object()).select_related("user").order_by("id"), FeedbackOut)

    @extend_schema(request=FeedbackBody, responses={200: FeedbackOut, 201: FeedbackOut})
    @feedback.mapping.post
    def give(self, request: Request, pk: str) -> Response:
        """Rate an ended run. If it takes the place of your earlier feedback on that run, the status is 200."""
        given, is_new = feedback.give(self.get_object(), self.caller, **self.body(FeedbackBody))
        return Response(_payload(given), status=201 if is_new else 200)

    @extend_schema(request=None, responses={204: None})
    @feedback.mapping.delete
    def remove(self, request: Request, pk: str) -> Response:
        """Take your feedback back. Harmless if you gave none."""
        feedback.remove(self.get_object(), self.caller)
        return Response(status=204)


router = SimpleRouter()
router.register("runs", RunFeedback, "run-feedback")
