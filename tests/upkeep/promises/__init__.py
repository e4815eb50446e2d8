"""What each release promised, in releases/VERSION/, and the means to record and to check it. See docs/upgrading.md."""

from pathlib import Path

FOLDER = Path(__file__).with_name("releases")
RELEASES = sorted(FOLDER.glob("[0-9]*"))
