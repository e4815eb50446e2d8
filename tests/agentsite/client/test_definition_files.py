"""Reading and writing the YAML of definitions."""

import random

import pytest
import yaml

from agentsite.client import terminal, yaml_format
from agentsite.client.definition_files import DefinitionFiles
from agentsite.client.site import Failure


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def read(*contents, **variables):
        for name, content in (files := dict(zip(("a.yaml", "b.yaml"), contents, strict=False))).items():
            (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return DefinitionFiles(files, variables)

    return read


def test_any_text_survives_a_dump_whichever_yaml_reads_it():
    pieces = [*" \n\n\t\ra#'\"\\é😀\x85\u2028\ufeff|>%~=?", ": ", "- ", "---", "...", "\x1b[1m", "<<", "${A}"]
    pieces += ["no", "1.10", "1e3", "010", "1:30", "2026-01-31", "null"]
    chance = random.Random(0)
    texts = [*pieces, *("".join(chance.choices(pieces, k=chance.randrange(7))) for _ in range(600))]
    value = {"texts": [{text: text} for text in texts], "numbers": [1e-6, 1e22, 3, 2.5], "last": "open\n\n"}
    written = terminal.printable(yaml_format.write(value))
    assert [document for document, _ in yaml_format.read(written, "")] == [value] == [yaml.safe_load(written)]


def test_a_prompt_is_a_block_even_with_tabs_and_trailing_spaces():
    assert yaml_format.write({"a": "Größe  \n\tb\n", "b": ["x"]}) == "a: |\n  Größe  \n  \tb\nb:\n  - x\n"


def test_only_the_types_of_json_are_read(read):
    files = read("agents:\n  no: {a: no, b: 2026-01-31, c: 010, d: 1:30, e: 1e-6, f: true, g: ~, 1.10: 2}")
    fields = {"a": "no", "b": "2026-01-31", "c": "010", "d": "1:30", "e": 1e-6, "f": True, "g": None, "1.10": 2}
    assert files.definitions == {"agents": {"no": fields}}


def test_files_documents_anchors_and_json_add_up(read):
    first = "agents:\n  a: &a {model: m, recall: false}\n  b: {<<: *a, model: n}\n---\nsuites:\n  s:\n---\n"
    files = read(first, '{"agents": {"c": {"instructions": "\\ud83d\\ude00"}}}')
    agents = {"a": {"model": "m", "recall": False}, "b": {"model": "n", "recall": False}, "c": {"instructions": "😀"}}
    assert files.definitions == {"agents": agents, "suites": {"s": {}}}


def test_files_from_windows_read_the_same(read, tmp_path):
    (tmp_path / "p.md").write_bytes("\ufeffGrüße\r\nin ${HOME}\r\n".encode())
    files = read("\ufeffagents:\r\n  a:\r\n    instructions_file: p.md\r\n  b:\r\n    instructions: |\r\n      x\r\n")
    assert files.definitions["agents"] == {"a": {"instructions": "Grüße\nin ${HOME}\n"}, "b": {"instructions": "x\n"}}


def test_variables_are_filled_in_only_in_secrets(read):
    text = """
    tool_servers: {t: {url: "${K}", headers: {A: "Bearer ${K}", B: "$${K} $K", C: null}}}
    environments: {e: {setup: "echo ${K}", variables: {V: "${K}"}, secrets: {S: "${K}"}}}
    """
    found = read(text, K="${1}").definitions
    assert found["tool_servers"]["t"] == {"url": "${K}", "headers": {"A": "Bearer ${1}", "B": "${K} $K", "C": None}}
    assert found["environments"]["e"] == {"setup": "echo ${K}", "variables": {"V": "${K}"}, "secrets": {"S": "${1}"}}


KEY = "models:\n  m:\n    api_key: "
DOUBLING = "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 40))


@pytest.mark.parametrize(
    ("contents", "expected"),
    [
        ([KEY + "${UNSET}"], "a.yaml:3: models.m.api_key: The variable UNSET is not set."),
        ([KEY + "${EMPTY}"], "a.yaml:3: models.m.api_key: The variable EMPTY is empty."),
        ([KEY + "${A:-hush}"], "a.yaml:3: models.m.api_key: Write a variable as ${NAME}"),
        ([KEY], "a.yaml:3: models.m.api_key: It has no value."),
        ([KEY + "hush\n    api_key: x"], "a.yaml:4: models.m.api_key: It is already on line 3."),
        ([KEY + "hush: x"], "a.yaml:3: This is not valid YAML"),
        ([KEY + "!!python/name:hush ''"], "a.yaml:3: models.m.api_key: Tags are not supported."),
        ([KEY + "\x07"], "a.yaml:3: YAML takes U+0007 only as an escape"),
        ([KEY.encode() + b"\xe9"], "a.yaml:3: This is not text in UTF-8."),
        ([KEY + "x", "\nmodels: {m: {}}"], "b.yaml:2: models.m: It is already defined at a.yaml:2."),
        (["agent: {}"], "a.yaml:1: agent: Unknown key."),
        (["agents:\n- name: a"], "a.yaml:1: agents: Map each name to its fields."),
        (["agents:\n  a:\n    instructions_file: p.md"], "a.yaml:3: agents.a.instructions_file: p.md: No such file"),
        (["agents: &a {a: *a}"], "contains itself"),
        ([DOUBLING], "With its aliases, the file has over"),
        (["# Nothing yet."], "The files define nothing."),
    ],
)
def test_a_mistake_is_named_with_its_place_and_without_a_secret(read, monkeypatch, contents, expected):
    monkeypatch.setattr(yaml_format, "MOST_VALUES", 1000)
    with pytest.raises(Failure) as raised:
        read(*contents, EMPTY="")
    assert expected in str(raised.value)
    assert "hush" not in str(raised.value)


@pytest.mark.parametrize("line", ["env: {A=hush}", "headers: {A:Bearer hush}", "env: *hush", "env: !hush!x"])
def test_an_error_quotes_no_mistyped_secret(tmp_path, line):
    (file := tmp_path / "a.yaml").write_text(f"tool_servers:\n  x:\n    {line}\n")
    with pytest.raises(Failure, match=r"a\.yaml:3: ") as caught:
        DefinitionFiles([str(file)])
    assert "hush" not in str(caught.value)


def test_values_keep_their_types_when_pyyaml_saves_them_again():
    values = ["12e45", "1.5e3", "3.10", "no", "010", "09", 1e-6, 1e22, 0.5]
    again = yaml.safe_dump(yaml.safe_load(yaml_format.write(values)))
    assert next(yaml_format.read(again, "a.yaml"))[0] == values
