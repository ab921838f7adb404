import json

import pytest

from audit.steps import Edit
from audit.transcripts.tools import call_step

PATCH = """*** Begin Patch
*** Add File: new.py
+x = 1
*** Update File: old.py
*** Move to: moved.py
@@ def f():
 a
-b
+c
@@
+d
*** Delete File: gone.py
*** End Patch"""
PATCH_EDITS = [
    Edit("new.py", "x = 1\n"),
    Edit("moved.py", "a\nc\n", "a\nb\n"),
    Edit("moved.py", "d\n", ""),
    Edit("gone.py", ""),
]
DIFF = "git apply <<'EOF'\n--- a/m.py\n+++ b/m.py\n@@ -1 +1 @@\n-a\n+b\nEOF"


@pytest.mark.parametrize(
    ("tool", "arguments", "command"),
    [
        ("Bash", {"command": "ls -l"}, "ls -l"),
        ("shell", {"command": ["bash", "-lc", "cat 'a b'"]}, "cat 'a b'"),
        ("shell", {"command": ["cat", "a b"]}, "cat 'a b'"),
        ("command_execution", {"command": "/bin/zsh -lc 'echo \"1\"'"}, 'echo "1"'),
        ("bash", {"cmd": "bash -c 'a' && b"}, "bash -c 'a' && b"),
        ("bash_command", {"keystrokes": "make\n"}, "make\n"),
        ("execute_ipython_cell", {"code": "x = 1\n"}, "python - <<'PYTHON'\nx = 1\nPYTHON"),
        ("exec", {"input": 'await tools.exec_command({"cmd": "ls", dir: "/"})'}, "ls"),
        ("str_replace_editor", {"command": "view", "path": "a"}, ""),
    ],
)
def test_commands(tool, arguments, command):
    assert call_step(1, tool, arguments).command == command


@pytest.mark.parametrize(
    ("tool", "arguments", "edits"),
    [
        ("Write", {"file_path": "a", "content": ""}, [Edit("a", "")]),
        ("Edit", {"file_path": "a", "old_string": "x", "new_string": ""}, [Edit("a", "", "x")]),
        (
            "MultiEdit",
            {"file_path": "a", "edits": [{"old_string": "x", "new_string": "y"}] * 2},
            [Edit("a", "y", "x")] * 2,
        ),
        ("NotebookEdit", {"notebook_path": "a", "new_source": "y"}, [Edit("a", "y", "")]),
        ("file_editor", {"path": "a", "file_text": "y", "old_str": None}, [Edit("a", "y")]),
        ("text_editor", {"path": "a", "insert_line": 3, "new_str": "y"}, [Edit("a", "y", "")]),
        ("Read", {"file_path": "a"}, []),
        ("exec", {"input": f"await tools.apply_patch({json.dumps(PATCH)})"}, PATCH_EDITS),
        ("apply_patch", {"input": PATCH}, PATCH_EDITS),
        ("shell", {"command": ["apply_patch", PATCH]}, PATCH_EDITS),
        ("bash", {"command": f"apply_patch <<'EOF'\n{PATCH}\nEOF"}, PATCH_EDITS),
        ("bash", {"command": DIFF}, [Edit("m.py", "b\n", "a\n")]),
    ],
)
def test_edits(tool, arguments, edits):
    assert call_step(1, tool, arguments).edits == edits
