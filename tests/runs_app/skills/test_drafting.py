import pytest

from runs_app.models import Skill
from runs_app.skills import drafting
from tests.runs_app.skills.steps import skill_file

FILE = skill_file("Fix Tests!", "Fixes them.", "```sh\npytest\n```").strip()


@pytest.mark.parametrize("answer", [FILE, f"Here it is:\n\n```markdown\n{FILE}\n```\nGood luck."])
def test_an_answer_becomes_a_draft_under_a_free_name(db, answer):
    Skill.objects.create(name="fix-tests")
    skill = Skill.objects.create(name="waiting", status="drafting")
    assert drafting.store(skill.pk, answer, is_cut=False) == ""
    stored = Skill.objects.values_list("name", "description", "body", "status").get(pk=skill.pk)
    assert stored == ("fix-tests-2", "Fixes them.", "```sh\npytest\n```", "draft")


@pytest.mark.parametrize(("answer", "is_cut", "error"), [(" ", False, drafting.EMPTY), (FILE, True, drafting.CUT)])
def test_an_answer_that_is_not_whole_says_so(db, answer, is_cut, error):
    skill = Skill.objects.create(name="waiting", status="drafting")
    drafting.store(skill.pk, answer, is_cut)
    assert Skill.objects.get(pk=skill.pk).failure == error
