from agentsite.dashboard import diffs


def numbered(count, **changed):
    return "".join(f"{changed.get(f'n{number}', number)}\n" for number in range(1, count + 1))


def test_changes_come_with_three_lines_around_them():
    diff = diffs.of_text(numbered(30), numbered(30, n10="x", n20="y"))
    around = ["same"] * 3 + ["removed", "added"] + ["same"] * 3
    assert [line.kind for line in diff.lines] == [*around, "gap", *around]
    assert diff.lines[3:5] == [("removed", 10, None, "10"), ("added", None, 10, "x")]
    assert (diff.added, diff.removed) == (2, 2)


def test_a_small_change_is_found_in_a_long_text():
    assert diffs.of_text(numbered(50_000), numbered(50_000, n25000="x")).added == 1


def test_what_is_too_much_or_not_text_is_said_to_be():
    rewritten = diffs.of_text(numbered(5000), "x\n" * 5000)
    assert (len(rewritten.lines), rewritten.note) == (diffs.MOST_SHOWN, "9,600 more lines are not shown.")
    assert diffs.of_bytes(b"", b"x" * (diffs.MOST_BYTES + 1)) == diffs.TOO_LARGE
    assert "Not text" in diffs.of_bytes(b"\xff\0", b"a").note
