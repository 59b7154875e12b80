"""A seeded season of a log-only game, with three effects that can be planted in it."""

import random

GAME = "arena"
RELICS = ["axe", "bell", "cape", "drum", "egg", "fan", "gem", "horn"]
CLASSES = ["knight", "mage", "rogue"]
SYNERGY = ["bell", "fan"]
STRONG_CLASS = "knight"
PATCHED = "gem"  # It is strong until the patch.
BEFORE, AFTER = "2026-03-01..2026-03-03", "2026-03-04..2026-03-06"


def holding(kind, source, seat, stage):
    return {"kind": kind, "source": source, "details": {"seat": seat, "stage": stage, "stacks": 1}}


def play(dice, seat, effects):
    """Returns what the seat held, and the stage that it lasted to."""
    held = {relic for relic in RELICS if dice.random() < 0.3}
    effects += [holding("gained", relic, seat, 0) for relic in sorted(held)]
    last = dice.choice([1, 2, 2])
    for stage in range(1, last + 1):
        relic = dice.choice(RELICS)
        effects.append(holding("offered", relic, seat, stage))
        if dice.random() < 0.6:
            held.add(relic)
            effects.append(holding("gained", relic, seat, stage))
            value = round(dice.expovariate(0.02), dice.choice([0, 2]))
            effects.append({"kind": "relic_effect", "source": relic, "seat": seat, "value": value})
    return held, last


def match(dice, number, planted):
    day = 1 + number % 6
    seats = dice.choice([3, 4])
    classes = [dice.choice(CLASSES) for _ in range(seats)]
    effects, scores = [], []
    for seat in range(seats):
        held, last = play(dice, seat, effects)
        score = dice.gauss(50 + 10 * last, 10)
        if planted:
            score += 15 * held.issuperset(SYNERGY) + 8 * (classes[seat] == STRONG_CLASS)
            score += 10 * (PATCHED in held and day <= 3)
        scores.append(round(score, 3))
    ranks = [1 + sum(other > own for other in scores) for own in scores]
    labels = {f"seat{seat}.class": name for seat, name in enumerate(classes)}
    header = {"game": GAME, "match": f"m{number}", "seats": seats}
    header |= {"labels": labels | {"mode": dice.choice(["casual", "ranked"])}}
    header |= {"setup": {"ascension": dice.choice([0, 5, 15, 20])}}
    header |= {"profile": {"gem": 2 if day <= 3 else 1}}
    end = {"reason": "DECLARED", "ranks": ranks, "scores": scores}
    at = {"at": f"2026-03-0{day}T12:00:00Z"}
    return [header, {"action": {"effects": effects}} | at, {"sender": "REFEREE", "end": end} | at]


def store(cli, matches, planted, seed=1):
    dice = random.Random(seed)
    cli("rules", "add", "--log-only", GAME)
    cli.store(*(match(dice, number, planted) for number in range(matches)))
