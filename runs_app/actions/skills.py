"""Actions on the library of skills."""

from django.core.exceptions import ValidationError
from django.db import IntegrityError
from django.db.models import Q, QuerySet

from runs_app import access, audit
from runs_app.actions import catalog
from runs_app.engine import follow_ups
from runs_app.models import Run, Skill
from runs_app.models.skills import STOPPED
from runs_app.skills import drafting, skill_md
from sessions_app.changes import changing
from sessions_app.errors import Conflict
from sessions_app.users import User

STILL_DRAFTING = "The skill is still being drafted. Wait for the draft, or delete it."


def readable(user: User) -> QuerySet[Skill]:
    """All skills for staff. For others, the active ones and the drafts that they asked for."""
    skills = Skill.objects.all()
    return skills if access.may_administer(user) else skills.filter(Q(status=Skill.Status.ACTIVE) | Q(author=user))


def save(skill: Skill) -> Skill:
    """Create or change a skill. The status "active" accepts a draft. A new name follows it into the agents' lists."""
    if skill.status == Skill.Status.DRAFTING:
        if skill.is_drafting:
            raise ValidationError(STILL_DRAFTING)
        skill.status = Skill.Status.DRAFT
    skill.error = ""
    try:
        with audit.saving("skill", skill):
            before = Skill.objects.select_for_update().get(pk=skill.pk) if skill.pk else None
            if before and before.is_drafting:
                raise ValidationError(STILL_DRAFTING)
            skill.full_clean(exclude=["author"])
            skill.save()
            if before and before.name != skill.name:
                catalog.rename_in_lists("skills", before.name, skill.name)
    except IntegrityError:
        raise ValidationError({"name": "That name has just been taken."}) from None
    return skill


def delete(skill: Skill) -> None:
    """Delete a skill, and take its name off the agents' lists."""
    with audit.deleting("skill", skill):
        if stored := Skill.objects.select_for_update().filter(pk=skill.pk).first():
            stored.delete()
            catalog.rename_in_lists("skills", stored.name, None)


def fill(skill: Skill, text: str) -> None:
    """Set a skill's fields from a SKILL.md. Raises ValidationError on "text". Without a name, it keeps its own."""
    try:
        document = skill_md.parse(text)
    except skill_md.Invalid as error:
        raise ValidationError({"text": f"That is no SKILL.md. {error}"}) from None
    if not skill_md.reads_back(document):
        raise ValidationError({"text": "Its front matter cannot be kept. Start each key on a line of its own."})
    skill.name, skill.description = document.name or skill.name, document.description
    skill.body, skill.front_matter = document.body, document.front_matter


def as_text(skill: Skill) -> str:
    return skill_md.render(skill_md.Document(skill.name, skill.description, skill.body, skill.front_matter))


def draft(run: Run, author: User) -> Skill:
    """Have the session's model draft a skill from a completed run.

    A run has one skill: asking again returns it, and tries again only if its drafting failed.
    """
    if run.status != Run.Status.COMPLETED:
        raise Conflict("not_completed", "Only a completed run can be made into a skill.")
    if not run.prompt_id:
        raise Conflict("no_input", "Only a run that worked on an input can be made into a skill.")
    with changing(run.session_id) as change:
        if not follow_ups.is_drafting(change):
            drafting.give_up(run.session_id, STOPPED)  # A cancelled draft must not start again along with this one.
        skill = Skill.objects.select_for_update().filter(run_id=run.id).first()
        if skill and not skill.error:
            return skill
        skill = skill or Skill(name=drafting.free_name(f"draft-{run.id}"), run_id=run.id)
        skill.status, skill.error, skill.author = Skill.Status.DRAFTING, "", author
        with audit.saving("skill", skill):
            skill.save()
        follow_ups.schedule_skill(change)
        return skill
