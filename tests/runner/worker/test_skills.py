import pytest
from hypothesis import given
from hypothesis import strategies as st

from runner.worker import skills
from runner.worker.agents.reminders import Reminders
from runner.worker.budget import Budget
from tasks.errors import BadInput


def skill_of(folder, content):
    folder.mkdir(exist_ok=True)
    (folder / "SKILL.md").write_bytes(content if isinstance(content, bytes) else content.encode())
    return skills.read_skill(folder)


def test_a_skill_saved_on_windows_or_for_another_program_loads(tmp_path):
    text = (
        "\ufeff---\r\ndescription: Plans.\r\nallowed-tools: [Bash]\r\nevery: 1h\r\n---\r\nPlan.\r\n"
    )
    skill = skill_of(tmp_path, text)
    assert (skill.description, skill.every, skill.text) == ("Plans.", 3600, "Plan.")


@pytest.mark.parametrize(
    ("content", "mend"),
    [
        ("---\nevery: often\n---\nText", "Write it like 90s"),
        ("---\ndescription: [\n---\nText", "not YAML"),
        ("---\n" + "[" * 3000 + "\n---\nText", "not YAML"),
        ("---\njust words\n---\nText", "lines like"),
        ("---\ndescription: x\n---\n", "no instructions"),
        ("x" * 70_000, "over 64 KB"),
        ("é".encode("utf-16"), "UTF-8"),
    ],
    ids=range(7),
)
def test_a_bad_skill_is_refused_with_its_mend(tmp_path, content, mend):
    with pytest.raises(BadInput, match=mend):
        skill_of(tmp_path, content)


@given(st.lists(st.sampled_from(["---\n", "every", ": ", "5m", "\n", "[", "&a", "*a", "\0", "é"])))
def test_any_text_is_a_skill_or_a_refusal(tmp_path_factory, pieces):
    try:
        assert skill_of(tmp_path_factory.getbasetemp() / "any", "---\n" + "".join(pieces)).text
    except BadInput as refusal:
        assert "SKILL.md" in str(refusal)


def test_a_copy_follows_no_link_and_a_vast_skill_is_refused(tmp_path):
    skill = skill_of(tmp_path / "mine", "Text")
    (skill.folder / "link").symlink_to(tmp_path)
    skills.copy_skill(skill, tmp_path / "given")
    assert (tmp_path / "given/mine/link").is_symlink()
    with (skill.folder / "big").open("wb") as big:
        big.truncate(skills.FOLDER_LIMIT + 1)
    with pytest.raises(BadInput, match="Make it smaller"):
        skills.check_size(skill)


def test_the_checklist_comes_once_each_half_hour(tmp_path):
    budget = Budget(6 * 3600)
    reminders = Reminders(budget, skills.list_skills(tmp_path))
    delivered = []
    for minute in range(10, 130, 10):
        budget._started -= 600.01
        delivered += [(minute, text.split(".")[0]) for text in reminders.take()]
    assert delivered == [(minute, "Skill: checklist") for minute in (30, 60, 90, 120)]
