"""Random uploads, marks, roster edits and reruns, against a model of what must stand.

Set SEQUENCES to try more of them.
"""

import os
import random
from dataclasses import dataclass

import pytest

IDS = ["a1", "b2"]
AUTOMATIC = {"right": 16, "slip": 11, "crash": None}


@dataclass
class Model:
    standing: int | None = None  # the day of the upload that counts
    mark: int | None = None
    told: tuple = ("", False, None)  # the last score shown, whether it was final, and its upload


class Story:
    def __init__(self, room, seed):
        self.room, self.random = room, random.Random(seed)
        self.models = {id_: Model() for id_ in IDS}
        self.spelling = {id_: id_ for id_ in IDS}  # of those who are on the roster
        self.uploads, self.seen = {}, set()  # for each day, whose file is of which kind

    def upload(self):
        day, room, files = len(self.uploads) + 1, self.room, {}
        who = self.random.sample(IDS, self.random.choice([1, 2]))
        self.uploads[day] = {id_: self.random.choice([*AUTOMATIC, "right", "pdf"]) for id_ in who}
        for id_, kind in self.uploads[day].items():
            slip = {"importance": room.SLIP} if kind == "slip" else {}
            code = [f"# day {day}", room.CRASH if kind == "crash" else ""]
            name = f"{id_}/{self.random.choice(['work', 'final'])}"
            files[f"{name}.pdf" if kind == "pdf" else f"{name}.ipynb"] = (
                "%PDF" if kind == "pdf" else room.work(id_, *code, reply=f"Day {day}.", **slip)
            )
        room.download(f"{day}.zip", files, day)
        if self.random.random() < 0.8 or day == 1:
            self.grade(day)

    def rerun(self):
        self.grade(self.random.choice(list(self.uploads)))

    def choose(self):
        day = self.random.choice(list(self.uploads))
        if who := [id_ for id_ in self.uploads[day] if id_ in self.spelling]:
            self.grade(day, self.random.choice(who))

    def mark(self):
        id_ = self.random.choice(IDS)
        if self.models[id_].standing:
            self.models[id_].mark = mark = self.random.randint(0, 4)
            self.room.give(id_, reply=mark, comment=f"Gave {mark}.")
            self.rerun()

    def edit_roster(self):
        id_ = self.random.choice(IDS)
        if len(self.spelling) == 2 and self.random.random() < 0.3:
            del self.spelling[id_]
        else:
            self.spelling[id_] = self.spelling.get(id_, id_).swapcase()
        self.rerun()

    def grade(self, day, chosen=None):
        room = self.room
        room.enrol(*self.random.sample(list(self.spelling.values()), len(self.spelling)))
        assert room.grade(*(["--student", chosen] if chosen else []), source=f"{day}.zip") == 0
        assert {p.stem for p in room.out.glob("feedback/*")} == set(self.spelling.values())
        for id_, model in self.models.items():
            if id_ not in self.spelling:
                assert not model.told[0] or f"{id_}, who had {model.told[0]}" in room.said
                continue
            kind = self.uploads[day].get(id_)
            is_new = (id_, day) not in self.seen and day > (model.standing or 0)
            may_change = not chosen or id_ not in {s for s, _ in self.seen}
            if kind in AUTOMATIC and (id_ == chosen or is_new and may_change):
                model.standing = day
                self.seen.add((id_, day))
            elif kind == "pdf" and not model.standing:
                self.seen.add((id_, 0))
            self.check(self.spelling[id_], model, self.uploads.get(model.standing, {}).get(id_))

    def check(self, id_, model, kind):
        row, automatic = self.room.rows()[id_], AUTOMATIC.get(kind)
        assert row["score"] == ("" if automatic is None else str(automatic + (model.mark or 0)))
        assert model.mark is None or f"Gave {model.mark}." in row["marker_comments"]
        score, was_final, day = model.told
        is_lower = float(row["score"] or -1) < float(score or -1)
        if score and (is_lower or day != model.standing or was_final and row["score"] != score):
            assert f"Was {score}" in row["note"]
            assert f"Changed: {id_}. Was {score}" in self.room.said
        model.told = row["score"], row["to_mark"] == "0", model.standing


@pytest.mark.parametrize("seed", range(int(os.environ.get("SEQUENCES", 3))))
def test_no_rerun_changes_a_result_in_silence(room, seed):
    story = Story(room, seed)
    story.upload()
    steps = [story.upload, story.rerun, story.choose, story.mark, story.edit_roster]
    for step in story.random.choices(steps, [4, 2, 1, 2, 2], k=14):
        step()
