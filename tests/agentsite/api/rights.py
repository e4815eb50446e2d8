"""The people whom the access tests ask as, and the rules that say what each should get.

A person has some of these standings, and a rule names those that it lets in.

    user                            Signed in.
    staff, reviewer                 Over the whole site.
    author                          Made the memory, the schedule, the webhook, the skill and the token.
    reading_owner, owner            Owns the sessions and the suite, and may still read them, or also work in them.
    viewer, operator, editor        A role in the project, with those below it.
    other_editor                    An editor of another project.
    shared_viewer, shared_operator  A share of the session, and not of its comparison's forks.
"""

from dataclasses import dataclass

# IN: past every check of who is asking. That may still be a 409, or for a request without a body a 400.
IN, SIGN_IN = "in", "sign in"

WITHOUT_PROJECT = {
    "nobody": "",
    "outsider": "user",
    "reviewer": "user reviewer",
    "owner": "user author reading_owner owner",
    "staff": "user staff",
}
IN_PROJECT = {
    "outsider": "user other_editor",
    "former": "user",  # Was an editor, and had a share.
    "viewer": "user viewer",
    "operator": "user viewer operator",
    "editor": "user viewer operator editor",
    "shared_viewer": "user shared_viewer",
    "shared_operator": "user shared_viewer shared_operator",
    "reviewer": "user reviewer",
    "owner": "user author reading_owner owner viewer operator",
    "staff": "user staff viewer operator editor",
}
# The owner's standings after their role has changed.
OWNER_AS = {"viewer": "user author reading_owner viewer", None: "user author"}


@dataclass(frozen=True)
class Rule:
    """Lets in those who `may`. Those who `know` of the thing and are not `unaware` get 403, the rest `otherwise`."""

    may: str
    know: str = ""
    unaware: str = ""
    otherwise: int | str = 404
    nobody: int | str = SIGN_IN
    admitted: int | str = IN
    without_project: "Rule | None" = None

    def expects(self, standings, *, in_project=False):
        if self.without_project and not in_project:
            return self.without_project.expects(standings)
        if not standings:
            return self.nobody
        if overlap(standings, self.may):
            return self.admitted
        return 403 if overlap(standings, self.know) and not overlap(standings, self.unaware) else self.otherwise


def overlap(standings, others):
    return not set(standings.split()).isdisjoint(others.split())


ANYONE = Rule("user", nobody=IN)
NO_ONE = Rule("", nobody=404)
USERS = Rule("user")
STAFF = Rule("staff", "user")
ADMIN = Rule("staff", otherwise=SIGN_IN)
OWN = Rule("author")
OWN_OR_STAFF = Rule("author staff")

FORK_READERS = "owner viewer reviewer staff"
READERS = f"{FORK_READERS} shared_viewer"
READ = Rule(READERS)
DECIDE = Rule("owner operator shared_operator reviewer staff", READERS)
OPERATE = Rule("owner operator shared_operator staff", READERS)
WRITE = Rule("owner operator shared_operator", READERS)
FORK = Rule("owner operator staff", READERS)
CONFIGURE = Rule("owner editor", READERS)
MANAGE = Rule("owner editor staff", READERS)

MEMBERS = "viewer staff"
READ_PROJECT = Rule(f"{MEMBERS} reviewer")
CHANGE_PROJECT = Rule("staff", READ_PROJECT.may)
READ_AGENT = Rule(MEMBERS, without_project=USERS)
USE_AGENT = Rule("operator staff", MEMBERS, without_project=USERS)
EDIT_AGENT = Rule("editor staff", MEMBERS, without_project=STAFF)
EDITORS = Rule("editor other_editor staff", "user")
USE_REPOSITORY = Rule("operator staff", without_project=OWN_OR_STAFF)

SUITE_READERS = "owner viewer reviewer staff"
READ_SUITE = Rule(SUITE_READERS)
EVALUATE = Rule("owner operator staff", SUITE_READERS)
DELETE_EVALUATION = Rule("owner editor staff", SUITE_READERS)
EDIT_SUITE = Rule("editor staff", SUITE_READERS, without_project=Rule("owner staff", SUITE_READERS))
