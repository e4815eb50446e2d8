"""Valid bodies and forms, for the routes that would refuse an empty one before they ask who sent it."""

from django.core.files.uploadedfile import SimpleUploadedFile


def body_for(world, method, template):
    if method in ("GET", "DELETE"):
        return None
    path = template.removeprefix("/api/v1/")
    return (_forms(world) if path == template else _bodies(world)).get(path)


def _bodies(world):
    return {
        "agents/{spare_agent.name}/": {"instructions": "New"},
        "agents/{agent.name}/versions/": {"instructions": "New"},
        "agents/{agent.name}/publish/": {"version": 2},
        "sessions/{session.id}/": {"title": "New"},
        "sessions/{session.id}/runs/": {"input": "Hi"},
        "sessions/{session.id}/shares/colleague/": {"role": "operator"},
        "projects/{project.name}/members/colleague/": {"role": "operator"},
        "runs/{run.id}/feedback/": {"score": 1},
        "suites/{suite.name}/": {"name": "new"},
        "suites/{suite.name}/cases/": {"input": "Hi", "checks": [{"type": "contains", "text": "Hello"}]},
        "suites/{suite.name}/evaluations/": {"agent": "default"},
        "tool-calls/{call.id}/decide/": {"decision": "approve"},
        "cases/{case.id}/": {"name": "New"},
        "evaluations/{evaluation.id}/bisect/": {"case": world.case.id, "good_version": 1},
    }


def _forms(world):
    evaluation = {"suite": world.suite.name, "agent": "default", "agent_version": 1, "repeats": 1}
    return {
        "/settings/webhooks/{webhook.pk}/redeliver/": {"delivery": world.delivery.id},
        "/settings/projects/{project.pk}/member/": {"user": "colleague", "role": "operator"},
        "/settings/projects/{project.pk}/remove/": {"user": "colleague"},
        "/projects/switch/": {"project": world.project.name},
        "/sessions/{session.id}/share/": {"user": "colleague", "role": "operator"},
        "/sessions/{session.id}/unshare/": {"user": "colleague"},
        "/agents/{agent.name}/versions/2/publish/": {"replacing": 1},
        "/runs/{run.id}/feedback/": {"score": 1},
        "/suites/{suite.name}/rename/": {"name": "new"},
        "/suites/{suite.name}/import/": {"file": SimpleUploadedFile("cases.csv", b"input,contains\nHi,Hello\n")},
        "/add-to-suite/save/": {"suite": world.suite.name, "runs": world.run.id},
        "/calls/{call.id}/decide/": {"decision": "approve"},
        "/cases/{case.id}/save/": {"name": "New", "edition": 1},
        "/evaluate/start/": evaluation,
    }
