"""skills/, and runs/ID/skill/"""

from typing import Any, TypedDict

from django.db.models import QuerySet
from rest_framework.decorators import action
from rest_framework.exceptions import ValidationError
from rest_framework.fields import ChoiceField
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.routers import SimpleRouter

from agentsite.api.fields import Body, Text
from agentsite.api.schema import extend_schema, serializer_for
from agentsite.api.views.base import Resource
from agentsite.api.views.named import IsAdministratorOrReader, NamedResource
from runs_app import access
from runs_app.actions import skills
from runs_app.models import Run, Skill
from sessions_app.changes import writing
from sessions_app.payloads import timestamp


class SkillBody(Body):
    table = Skill
    name = Text(required=False, help_text="Lowercase letters, digits and hyphens.")
    description = Text(required=False, allow_blank=True, help_text="What it does and when to use it.")
    body = Text(required=False, allow_blank=True, help_text="The instructions, in Markdown.")
    text = Text(required=False, help_text="A whole SKILL.md, in the place of the description and the body.")
    status = ChoiceField(
        ["draft", "active"], required=False, help_text='A new one is active. "active" accepts a draft.'
    )


class SkillShape(TypedDict):
    name: str
    description: str
    body: str
    text: str
    status: str
    error: str | None
    run: str | None
    created_at: str


def _skill(row: Skill) -> SkillShape:
    return {
        "name": row.name,
        "description": row.description,
        "body": row.body,
        "text": skills.as_text(row),
        "status": str(row.state),
        "error": row.failure or None,
        "run": row.run_id or None,
        "created_at": timestamp(row.created_at),
    }


SkillOut = serializer_for(_skill)


class Skills(NamedResource[Skill]):
    """The site's library. Everyone reads the active skills and the drafts that they asked for; staff change them."""

    queryset = Skill.objects.none()
    serializer_class = SkillOut
    permission_classes = [IsAdministratorOrReader]

    def get_queryset(self) -> QuerySet[Skill]:
        return skills.readable(self.user).order_by("id")

    def list(self, request: Request) -> Response:
        return self.page(self.get_queryset(), SkillOut)

    def retrieve(self, request: Request, name: str) -> Response:
        return Response(_skill(self.get_object()))

    @extend_schema(request=SkillBody, responses={201: SkillOut})
    def create(self, request: Request) -> Response:
        return Response(_change(Skill(author=self.user), self.body(SkillBody)), 201)

    @extend_schema(request=SkillBody)
    def partial_update(self, request: Request, name: str) -> Response:
        fields = self.body(SkillBody, partial=True)
        with writing():
            return Response(_change(self.get_queryset().select_for_update().get(name=name), fields))

    def destroy(self, request: Request, name: str) -> Response:
        skills.delete(self.get_object())
        return Response(status=204)


class RunSkills(Resource[Run]):
    queryset = Run.objects.none()
    serializer_class = SkillOut

    @action(["GET"], detail=True)
    def skill(self, request: Request, pk: str) -> Response:
        """The skill that was made from the run. Its name changes when the draft is written."""
        if (found := skills.readable(self.user).filter(run_id=self._run().id).first()) is None:
            raise Skill.DoesNotExist
        return Response(_skill(found))

    @extend_schema(request=None, responses={202: SkillOut})
    @skill.mapping.post
    def draft(self, request: Request, pk: str) -> Response:
        """Have the session's model draft a skill from a completed run. Asking again only repeats a failed try."""
        run = self._run()
        self.require(access.may_manage, run.session)
        return Response(_skill(skills.draft(run, self.user, **self.body(Body))), 202)

    def _run(self) -> Run:
        return self.visible(Run.objects.select_related("session"), "session__owner", True).get(id=self.kwargs["pk"])


def _change(skill: Skill, fields: dict[str, Any]) -> SkillShape:
    if "text" in fields:
        if fields.keys() & {"description", "body"}:
            raise ValidationError({"text": ["Give either the text, or a description and a body."]})
        skills.fill(skill, fields.pop("text"))
    for name, value in fields.items():
        setattr(skill, name, value)
    return _skill(skills.save(skill))


router = SimpleRouter()
router.register("skills", Skills, "skill")
router.register("runs", RunSkills, "run")
