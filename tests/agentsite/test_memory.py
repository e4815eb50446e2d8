"""Work that is done in a child process for the sake of this one's memory."""

import subprocess
import sys

import pytest

PROGRAM = """
import threading
from agentsite.memory import succeeds_in_fork

done = []
print(succeeds_in_fork(lambda: done.append(1)), succeeds_in_fork(lambda: 1 / 0), done)
threading.Thread(target=threading.Event().wait, daemon=True).start()
print(succeeds_in_fork(lambda: None))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux forks for it.")
def test_a_fork_reports_its_outcome_and_is_not_made_beside_a_thread():
    ran = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True, check=True)
    assert (ran.stdout, ran.stderr) == ("True False []\nFalse\n", "")
