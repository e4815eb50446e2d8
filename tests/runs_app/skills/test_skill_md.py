import pytest

from runs_app.skills import offering, skill_md
from runs_app.skills.skill_md import Document

PLAIN = "---\nname: tidy\ndescription: Tidies up.\n---\n\n# Tidy\n\n---\nDo it.\n"
BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}*a{n - 1}]\n" for n in range(1, 60))


@pytest.mark.parametrize(
    "text",
    [
        PLAIN,
        "\ufeff" + PLAIN.replace("\n", "\r\n"),
        "\n" + PLAIN.replace("---\nname", "--- \nname"),
        PLAIN.replace("Tidies up.", ">\n  Tidies\n  up."),
        PLAIN.replace("Tidies up.", '"Tidies up." # A comment'),
        PLAIN.replace("name: tidy\ndescription: Tidies up.", "{name: tidy, description: Tidies up.}"),
    ],
)
def test_a_skill_is_read_as_people_save_it(text):
    assert skill_md.parse(text) == Document("tidy", "Tidies up.", "# Tidy\n\n---\nDo it.")


@pytest.mark.parametrize("description", ["Use when: asked", "[beta] Tidies", "no", "1.10", "`tidy` does it"])
def test_a_description_is_text_even_without_its_quotes(description):
    assert skill_md.parse(PLAIN.replace("Tidies up.", description)).description == description


def test_other_keys_are_kept_as_written_and_never_expanded():
    others = f"license: Bühne # Kept\nmetadata:\n  name: inner\n{BOMB}run: !!python/object/apply:os.getcwd []"
    document = skill_md.parse(PLAIN.replace("description:", f"{others}\ndescription:"))
    assert (document.name, document.description, document.front_matter) == ("tidy", "Tidies up.", others)
    assert skill_md.parse(skill_md.render(document)) == document


@pytest.mark.parametrize("description", ["a: b # c", "one\n---\ntwo", "'Größe' 😀", "true"])
def test_what_is_written_reads_back(description):
    document = Document("123", description, "  indented\n---\nbody")
    assert skill_md.parse(skill_md.render(document)) == document


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("# Tidy", "does not start with front matter"),
        ("---\nname: tidy\n", "does not start with front matter"),
        ("---\nname: tidy\nlicense: 'open\n---\n", "not YAML: .* in line 4"),
        ("---\nname: \x01\nx: \x01\n---\n", "not YAML"),
        ("---\n- tidy\n---\n", "keys with values"),
        (f"---\n{BOMB}description: *a59\n---\n", "description must be text"),
        (f"---\nx: {'[' * 30}{']' * 30}\n---\n", "nested deeper"),
        (f"---\nx: {'a' * 20_000}\n---\n", "more than 16,000"),
    ],
    ids=range(8),
)
def test_a_broken_one_is_refused_with_its_cause(text, cause):
    with pytest.raises(skill_md.Invalid, match=cause):
        skill_md.parse(text)


def test_front_matter_that_would_not_be_written_back_is_noticed():
    assert skill_md.reads_back(skill_md.parse(PLAIN))
    assert not skill_md.reads_back(skill_md.parse("---\nname: tidy\n?\n  key\n---\n"))


def test_descriptions_are_shortened_before_a_skill_is_left_out():
    skills = {f"skill-{number}": "word " * 200 for number in range(100)}
    listed, left_out = offering.describe(skills, None)
    assert (left_out, "- skill-99: word" in listed, len(listed) < 25_000) == (0, True, True)
    listed, left_out = offering.describe(skills, 4000)
    assert (left_out, len(listed) < 2500) == (84, True)
