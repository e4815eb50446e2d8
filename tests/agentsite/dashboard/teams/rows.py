"""Projects with members, and work in them."""

from runs_app.actions import projects
from runs_app.models import ModelCall
from sessions_app.models import Project, Session


def project_of(name, **members):
    """`members` maps each role to its users."""
    project = projects.save(Project(name=name))
    for role, users in members.items():
        for user in users:
            projects.set_member(project, user, role)
    return project


def moved(session_id, project=None, purpose="live"):
    """Make it as if the session had been started in that project, and for that purpose."""
    Session.objects.filter(id=session_id).update(project=project, purpose=purpose)
    ModelCall.objects.filter(session_id=session_id).update(project_id=project and project.pk, session_purpose=purpose)
    return session_id
