"""Accessibility checks by axe-core."""

from axe_playwright_python.sync_playwright import Axe


def assert_accessible(page):
    violations = Axe().run(page).response["violations"]
    serious = {
        found["id"]: [node["target"] for node in found["nodes"][:5]]
        for found in violations
        if found["impact"] in ("serious", "critical")
    }
    assert serious == {}, serious
