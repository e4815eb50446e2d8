"""repositories/, and sessions/ID/clone/ and push/"""

from collections.abc import Callable
from functools import partial
from typing import Any, TypedDict

from django.contrib.auth.models import Group
from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from drf_spectacular.utils import OpenApiParameter
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.routers import SimpleRouter

from agentsite.api.fields import Body, Many, Named, ProjectName, Text
from agentsite.api.schema import extend_schema, serializer_for
from agentsite.api.serializers import RunOut
from agentsite.api.views.base import SessionResource
from agentsite.api.views.named import IsAdministratorOrReader, NamedResource
from runs_app import access, payloads
from runs_app.actions import idempotency, repositories
from runs_app.models import Repository, Run
from runs_app.models.repositories import LONGEST_SECRET
from sessions_app.changes import writing
from sessions_app.models import Session
from sessions_app.payloads import timestamp
from sessions_app.users import User

KEY = OpenApiParameter("Idempotency-Key", str, OpenApiParameter.HEADER)


class GroupName(Named):
    table = Group


class RepositoryBody(Body):
    table = Repository
    name = Text()
    project = ProjectName(required=False, allow_null=True, help_text="Its operators may use it, in its sessions.")
    url = Text(help_text="https, ssh or file, without a credential.")
    secret = Text(
        required=False,
        allow_blank=True,
        allow_null=True,
        max_length=LONGEST_SECRET,
        help_text="A token, user:password, or a private key for ssh. Never read back; empty or null removes it.",
    )
    known_hosts = Text(required=False, allow_blank=True, max_length=100_000, help_text="As ssh-keyscan prints them.")
    branch_prefix = Text(required=False, allow_blank=True, help_text="By default agent/.")
    users = Many(
        child=Text(), required=False, max_length=500, help_text="Who may use it besides staff, if it has no project."
    )
    groups = Many(child=GroupName(), required=False, max_length=500)


class CloneBody(Body):
    repository = Text()
    ref = Text(required=False, allow_blank=True, allow_null=True, help_text="A branch, a tag or a commit.")


class PushBody(Body):
    branch = Text()
    message = Text()
    head = Text(required=False, allow_null=True, help_text="The snapshot that you reviewed: 409 if the files differ.")


class RepositoryShape(TypedDict):
    name: str
    project: str | None
    url: str
    has_secret: bool
    known_hosts: str
    branch_prefix: str
    users: list[str]
    groups: list[str]
    created_at: str


def _repository(row: Repository) -> RepositoryShape:
    return {
        "name": row.name,
        "project": row.project.name if row.project else None,
        "url": row.url,
        "has_secret": row.has_secret,
        "known_hosts": row.known_hosts,
        "branch_prefix": row.branch_prefix,
        "users": sorted(user.get_username() for user in row.users.all()),
        "groups": sorted(group.name for group in row.groups.all()),
        "created_at": timestamp(row.created_at),
    }


RepositoryOut = serializer_for(_repository)


class Repositories(NamedResource[Repository]):
    """Git repositories. Staff change them, and whoever may use one can read it."""

    queryset = Repository.objects.none()
    serializer_class = RepositoryOut
    permission_classes = [IsAdministratorOrReader]

    def get_queryset(self) -> QuerySet[Repository]:
        return (
            repositories.usable(self.user).select_related("project").prefetch_related("users", "groups").order_by("id")
        )

    def list(self, request: Request) -> Response:
        return self.page(self.get_queryset(), RepositoryOut)

    def retrieve(self, request: Request, name: str) -> Response:
        return Response(_repository(self.get_object()))

    @extend_schema(request=RepositoryBody, responses={201: RepositoryOut})
    def create(self, request: Request) -> Response:
        return Response(_change(Repository(), self.body(RepositoryBody)), 201)

    @extend_schema(request=RepositoryBody)
    def partial_update(self, request: Request, name: str) -> Response:
        fields = self.body(RepositoryBody, partial=True)
        with writing():
            return Response(_change(Repository.objects.select_for_update().get(pk=self.get_object().pk), fields))

    def destroy(self, request: Request, name: str) -> Response:
        repositories.delete(self.get_object())
        return Response(status=204)


class SessionRepositories(SessionResource):
    @extend_schema(request=CloneBody, parameters=[KEY], responses={202: RunOut})
    @action(["POST"], detail=True)
    def clone(self, request: Request, pk: str) -> Response:
        """Queue a run that puts a repository's files and history in the workspace."""
        session, body = self.session(access.may_write), self.body(CloneBody)
        repository = usable_by(self.user, body["repository"])
        return self._start(
            session, body, partial(repositories.clone, session.id, repository, body.get("ref") or "", self.user)
        )

    @extend_schema(request=PushBody, parameters=[KEY], responses={202: RunOut})
    @action(["POST"], detail=True)
    def push(self, request: Request, pk: str) -> Response:
        """Queue a run that commits what has changed since the clone, and pushes it. It is never forced."""
        session, body = self.session(access.may_write), self.body(PushBody)
        return self._start(session, body, partial(repositories.push, session.id, by=self.user, **body))

    def _start(self, session: Session, body: dict[str, Any], start: Callable[[], Run]) -> Response:
        """Answer with a new run, or with the one that the same person, key and body started before."""
        if key := self.request.headers.get(KEY.name):
            whose = "" if session.owner_id == self.user.pk else f" {self.user.pk}"
            run = Run.objects.get(id=idempotency.start_once(session.id, f"{key} {body!a}{whose}", start))
        else:
            run = start()
        return Response(payloads.run(run), 202)


def usable_by(user: User, name: str) -> Repository:
    """Find the repository that a body names. One that the user may not use is refused as if it did not exist."""
    if (found := repositories.usable(user).filter(name=name).first()) is None:
        raise ValidationError({"repository": f"There is no repository named {name[:100]!r} that you may use."})
    return found


def _change(repository: Repository, fields: dict[str, Any]) -> RepositoryShape:
    secret = fields.pop("secret") or "" if "secret" in fields else None
    users, groups = _users(fields.pop("users")) if "users" in fields else None, fields.pop("groups", None)
    for name, value in fields.items():
        setattr(repository, name, value)
    return _repository(repositories.save(repository, secret, users, groups))


def _users(names: list[str]) -> list[User]:
    found = list(User._default_manager.filter(**{f"{User.USERNAME_FIELD}__in": names}))
    if unknown := set(names) - {user.get_username() for user in found}:
        raise ValidationError({"users": f"There is no user named {min(unknown)[:100]!r}."})
    return found


router = SimpleRouter()
router.register("repositories", Repositories, "repository")
router.register("sessions", SessionRepositories, "session-repositories")
