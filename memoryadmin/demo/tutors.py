"""The second sample tenant, a language school. Its `maya` shares nothing with the first one's."""

from accounts.actions import agents, people
from accounts.models import Role, ScopeKind
from memoryadmin.demo.stage import Stage

SLUG, NAME = "sample-tutors", "Larkspur Tutors (sample)"
TUTOR, COURSE, STAFF = "tutor", "course:italian-b1", "staff-room"


def play(stage: Stage) -> None:
    for user, name in {"maya": "Maya Brandt", "owen": "Owen Pryce", "sofia": "Sofia Conti"}.items():
        people.rename(stage.app, stage.person(user), name)
    agents.put_agent(stage.app, TUTOR, memory=True)
    agents.put_agent(stage.app, "scheduler")
    stage.scope(COURSE, ScopeKind.GROUP, [TUTOR], sofia=Role.MANAGER, owen=Role.WRITER)
    stage.scope(STAFF, ScopeKind.GROUP, [TUTOR], owen=Role.WRITER)  # So that admins are warned.
    stage.questions = [
        ("maya", TUTOR, "Plan my next Italian lesson"),
        ("maya", TUTOR, "Suggest a podcast"),
        ("owen", TUTOR, "Which textbook does the course use?"),
        ("sofia", TUTOR, "Draft a quiz on the past tense"),
    ]

    talk = stage.talk("maya", TUTOR, "First lesson")
    talk.exchange("I am learning Italian at an intermediate level.", "Benissimo. How do you learn?")
    talk.learn("Is learning Italian at an intermediate level.")
    talk.exchange("I learn best by listening to podcasts.", "Then we will start with listening.")
    talk.learn("Learns best by listening to podcasts.")

    stage.days_ago(15)
    book = stage.propose("owen", TUTOR, "The course follows its own textbook.", scope=COURSE)
    stage.approve("sofia", book)

    stage.days_ago(2)
    stage.propose("owen", TUTOR, "Homework is handed in as voice recordings.", scope=COURSE)
    stage.propose("owen", TUTOR, "Teachers share worksheets in a common folder.", scope=STAFF)
