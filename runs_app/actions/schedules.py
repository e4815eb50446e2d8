"""Actions on schedules."""

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from runs_app import access, audit
from runs_app.actions import placement, repositories, runs, sessions
from runs_app.models import Run, Schedule
from sessions_app.changes import writing
from sessions_app.errors import Conflict, Refusal
from sessions_app.models import Session

TIMING = ("cron", "time_zone", "paused")


def save(schedule: Schedule) -> Schedule:
    """Create or change a schedule. Ticks that passed while it was paused are not made up for."""
    if schedule.has_moved():
        placement.project_for(schedule.owner, schedule.agent, schedule.project)
    schedule.full_clean()
    with audit.saving("schedule", schedule, schedule.id):
        stored = Schedule.objects.select_for_update().filter(id=schedule.id).first()
        if stored:  # A tick may have fired since the caller read it.
            for name in ("next_at", "last_at", "last_session_id", "last_error"):
                setattr(schedule, name, getattr(stored, name))
        if not stored or any(getattr(stored, name) != getattr(schedule, name) for name in TIMING):
            schedule.next_at = None if schedule.paused else schedule.tick_after(timezone.now())
        schedule.save()
    return schedule


def set_paused(schedule_id: str, paused: bool) -> Schedule:
    """Unlike `save` it checks nothing, so that a schedule which has gone bad can still be paused."""
    with writing():
        schedule = Schedule.objects.select_for_update().get(id=schedule_id)
        if schedule.paused != paused:
            schedule.paused, schedule.next_at = paused, None if paused else schedule.tick_after(timezone.now())
            schedule.save_changes()
            audit.record("schedule.changed", schedule.id, audit.differences({"paused": not paused}, {"paused": paused}))
        return schedule


def delete(schedule: Schedule) -> None:
    with audit.deleting("schedule", schedule, schedule.id):
        schedule.delete()


def run_now(schedule_id: str) -> Run:
    """Start a session as a tick would, also while paused. The next tick stays as it is."""
    with writing():
        schedule = Schedule.objects.select_for_update().get(id=schedule_id)
        run = _start(schedule)
        schedule.save_changes()
        return run


def fire(schedule_id: str) -> None:
    """Start the session of a tick that is due. It commits with the move to the next tick, so each fires once.

    Of the ticks that passed while no worker was up, one is made up for.
    """
    with writing():
        now = timezone.now()
        schedule = Schedule.objects.select_for_update().filter(id=schedule_id, next_at__lte=now).first()
        if schedule is None:
            return
        schedule.next_at = schedule.tick_after(now)
        try:
            with transaction.atomic():
                _start(schedule)
        except Refusal as refusal:
            schedule.last_at, schedule.last_error = now, refusal.message
        except ValidationError as error:
            schedule.last_at, schedule.last_error = now, " ".join(error.messages)
        schedule.save_changes()


def _start(schedule: Schedule) -> Run:
    if not schedule.owner.is_active:
        raise Conflict("owner_disabled", "The schedule's owner is disabled.")
    if not access.may_start_in(schedule.owner, schedule.project_id or schedule.agent.project_id):
        raise Conflict("sender_revoked", "The schedule's owner is no longer an operator of its project.")
    session = sessions.create(
        schedule.owner,
        Session.Source.SCHEDULE,
        project=schedule.project,
        title=schedule.name,
        agent=schedule.agent,
        model=schedule.model,
        metadata={"schedule": schedule.id},
    )
    if schedule.repository:
        repositories.clone(session.id, schedule.repository, schedule.ref)
    run = runs.send(session.id, runs.RunRequest(schedule.input, mode=schedule.mode, budget=schedule.budget))
    schedule.last_at, schedule.last_session, schedule.last_error = run.created_at, session, ""
    return run
