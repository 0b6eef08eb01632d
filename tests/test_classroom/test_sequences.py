"""Random uploads, marks, edits of the roster and the master, and reruns, against a model.

Set SEQUENCES to try more of them. Those on the marking page are in test_marking.py.
"""

import os
import random
import zipfile
from dataclasses import dataclass, field

import pytest

IDS = ["a1", "b2"]
KINDS = ["right", "slip", "crash", "printed"]
CODE = {"right": "right", "printed": "right", "slip": "slip", "crash": "crash"}
WORKSHEET = (
    "student_id,Identifier,Status,Grade,Maximum grade,Grade can be changed,Last modified (grade)"
)
OTHER_POINTS = 11  # of the parts that are always right


@dataclass
class Part:
    mark: int | None = None
    has_comment: bool = False
    about: tuple = ()  # the work and its points, at the last run
    is_in_doubt: bool = False

    def score(self, work, points, automatic=None):
        if (work, points) != self.about and (self.has_comment or self.mark is not None):
            self.is_in_doubt = True
        self.about = work, points
        if self.mark is None:
            return automatic
        return self.mark if self.mark <= points else None


@dataclass
class Model:
    standing: int | None = None  # the day of the upload that counts
    reply: Part = field(default_factory=Part)
    code: Part = field(default_factory=Part)
    told: tuple = ("", False, None)  # the last score shown, whether it was final, and its upload
    is_locked: bool = False


class Story:
    def __init__(self, room, seed):
        self.room, self.random, self.is_moodle = room, random.Random(seed), seed % 3 > 0
        self.models = {id_: Model() for id_ in IDS}
        self.spelling = {id_: id_ for id_ in IDS}  # of those who are on the roster
        self.uploads, self.seen = {}, set()  # for each day, whose file is of which kind
        self.points = {"importance": 5, "reply": 4}

    def upload(self):
        day = self.hand_in()
        if self.random.random() < 0.8 or day == 1:
            self.grade(day)

    def hand_in(self):
        day, room, files = len(self.uploads) + 1, self.room, {}
        who = self.random.sample(IDS, self.random.choice([1, 2]))
        self.uploads[day] = {id_: self.random.choice([*KINDS, "right", "pdf"]) for id_ in who}
        for id_, kind in self.uploads[day].items():
            slip = {"importance": room.SLIP} if kind == "slip" else {}
            code = [f"print('Day {day}.')", room.CRASH if kind == "crash" else ""]
            reply = "YOUR ANSWER HERE" if kind == "printed" else f"Day {day}."
            name = f"{id_}/{self.random.choice(['work', 'final'])}"
            files[f"{name}.pdf" if kind == "pdf" else f"{name}.ipynb"] = (
                "%PDF" if kind == "pdf" else room.work(id_, *code, reply=reply, **slip)
            )
        room.download(f"{day}.zip", files, day)
        return day

    def rerun(self):
        self.grade(self.random.choice(list(self.uploads)))

    def choose(self):
        day = self.random.choice(list(self.uploads))
        if who := [id_ for id_ in self.uploads[day] if id_ in self.spelling]:
            self.grade(day, self.random.choice(who))

    def mark(self):
        id_ = self.random.choice(IDS)
        if (model := self.models[id_]).standing:
            for name, part in ("reply", model.reply), ("importance-check", model.code):
                if name == "reply" or part.is_in_doubt:
                    part.mark, part.is_in_doubt = self.random.randint(0, part.about[1]), False
                    self.room.give(id_, f"Gave {model.reply.mark}.", **{name: part.mark})
            self.rerun()

    def comment_on_code(self):
        id_ = self.random.choice(IDS)
        if self.models[id_].standing:
            self.models[id_].code.has_comment = True
            self.room.give(id_, "About the code.", on="importance")
            self.rerun()

    def edit_points(self):
        self.points[self.random.choice(list(self.points))] = self.random.choice([2, 4, 5, 8])
        self.room.set_points(**self.points)
        self.rerun()

    def edit_roster(self):
        id_ = self.random.choice(IDS)
        if len(self.spelling) == 2 and self.random.random() < 0.3:
            del self.spelling[id_]
        else:
            self.spelling[id_] = self.spelling.get(id_, id_).swapcase()
        self.rerun()

    def lock(self):
        self.models[self.random.choice(IDS)].is_locked ^= True
        self.rerun()

    def exchange_numbers(self):
        if self.is_moodle:
            self.grade(self.hand_in(), is_exchanged=True)

    def enrol(self, is_exchanged):
        ids = self.random.sample(list(self.spelling), len(self.spelling))
        if not self.is_moodle:
            return self.room.enrol(*map(self.spelling.get, ids))
        maximum = OTHER_POINTS + sum(self.points.values())
        rows = [
            f"{self.spelling[id_]},Participant {IDS.index(id_) ^ is_exchanged},Submitted,,"
            f"{maximum}.00,{'No' if self.models[id_].is_locked else 'Yes'},-"
            for id_ in ids
        ]
        self.room.hand_in("roster.csv", "\n".join([WORKSHEET, *rows]), ".")

    def grade(self, day, chosen=None, is_exchanged=False):
        room, due = self.room, {}
        self.enrol(is_exchanged)
        assert room.grade(*(["--student", chosen] if chosen else []), source=f"{day}.zip") == 0
        assert {p.stem for p in room.out.glob("feedback/*")} == set(self.spelling.values())
        for id_, model in self.models.items():
            if id_ not in self.spelling:
                assert not model.told[0] or f"{id_}, who had {model.told[0]}" in room.said
                continue
            assert (f"Held back: {self.spelling[id_]}" in room.said) == is_exchanged
            kind = None if is_exchanged else self.uploads[day].get(id_)
            is_new = (id_, day) not in self.seen and day > (model.standing or 0)
            may_change = not chosen or id_ not in {s for s, _ in self.seen}
            if kind in KINDS and (id_ == chosen or is_new and may_change):
                model.standing = day
                self.seen.add((id_, day))
            elif kind == "pdf" and not model.standing:
                self.seen.add((id_, 0))
            self.check(self.spelling[id_], model, self.uploads.get(model.standing, {}).get(id_))
            if model.told[1] and not (model.is_locked or is_exchanged):
                due[str(IDS.index(id_))] = model.told[0]
        if self.is_moodle:
            sent = room.sheet("moodle-grades.csv")
            assert {row["Identifier"][-1]: row["Grade"] for row in sent} == due
            with zipfile.ZipFile(room.out / "moodle-feedback.zip") as archive:
                assert {name.split("_")[1] for name in archive.namelist()} == set(due)

    def expected(self, model, kind):
        """The score, and whether it is final."""
        if kind is None:
            return "", False
        full = self.points["importance"]
        code = model.code.score(CODE[kind], full, full if CODE[kind] == "right" else 0)
        reply = model.reply.score(model.standing, self.points["reply"])
        if kind == "crash":
            return "", False
        is_open = None in (code, reply) or model.code.is_in_doubt or model.reply.is_in_doubt
        return str(OTHER_POINTS + (code or 0) + (reply or 0)), not is_open

    def check(self, id_, model, kind):
        row = self.room.rows()[id_]
        is_final = bool(row["score"]) and row["to_mark"] == "0"
        assert (row["score"], is_final) == self.expected(model, kind)
        assert model.reply.mark is None or f"Gave {model.reply.mark}." in row["marker_comments"]
        assert ("About the code." in row["marker_comments"]) == model.code.has_comment
        score, was_final, day = model.told
        is_lower = float(row["score"] or -1) < float(score or -1)
        if score and (is_lower or day != model.standing or was_final and row["score"] != score):
            assert f"Was {score}" in row["note"]
            assert f"Changed: {id_}. Was {score}" in self.room.said
        model.told = row["score"], is_final, model.standing


@pytest.mark.parametrize("seed", range(int(os.environ.get("SEQUENCES", 3))))
def test_no_rerun_changes_a_result_in_silence(room, seed):
    story = Story(room, seed)
    story.upload()
    steps = [*[story.upload] * 4, *[story.mark] * 4, story.rerun, story.choose, story.lock]
    steps += [story.edit_roster, story.edit_points] * 2
    steps += [story.comment_on_code, story.exchange_numbers]
    for step in story.random.sample(steps, len(steps)):
        step()
