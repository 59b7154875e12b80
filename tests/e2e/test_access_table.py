"""Every method, as every role. What is expected is the table in docs/reference/access.md."""

import json
import re

import grpc
import pytest
from cli import DUEL, Cli
from client import AUDITOR, METHODS, Client, act, first_answer, move, payload, refusal, resign
from harness import ROOT
from tokens import ROLES, KeyedServer

NAMES = {"players": ["ann-4417", "bo-9203"], "labels": {"email": "ann@example.com"}}


def documented():
    """Each call's roles, and what it is open to for a token that names a match."""
    page = (
        (ROOT / "docs/reference/access.md")
        .read_text()
        .split("## Who may call what")[1]
        .split("\n#")[0]
    )
    table = {}
    for row in re.findall(r"^\| `.*", page, re.MULTILINE):
        calls, *marks, confined = (cell.strip() for cell in row.strip("|").split("|"))
        roles = {role for role, mark in zip(ROLES, marks, strict=True) if mark}
        table |= dict.fromkeys(re.findall(r"`(\w+)`", calls), (roles, confined))
    return table


TABLE = documented()


def about(name, match):
    """A request of this method about `match`, which names it wherever it can."""
    special = {
        "AppendStream": {"appends": [{"match": match}]},
        "ImportMatches": {"matches": [{"spec": {"match": match}}]},
        "CreateMatch": {"spec": {"match": match}},
        "CheckReceipt": {"receipt": {"match": match}},
        "Verify": {"matches": [match]},
        "ExportMatches": {"matches": [match]},
        "ExportTables": {"matches": [match]},
        "ListEffects": {"filter": {"match": match}},
        "FollowEffects": {"filter": {"match": match}},
    }
    plain = {"match": match} if "match" in METHODS[name].input_type.fields_by_name else {}
    return special.get(name, plain)


def lets_in(client, name, request):
    try:
        first_answer(client, name, request)
    except grpc.RpcError as failure:
        if failure.code().name in ("UNAUTHENTICATED", "UNIMPLEMENTED"):
            pytest.fail(f"{name}: {failure.code().name}")
        return not re.search("may not call|good only for|no entry", failure.details())
    return True


@pytest.fixture
def studio(tmp_path):
    """Two live chess matches, "m" and "other", a live duel with secrets, and a finished match."""
    with KeyedServer(tmp_path) as server:
        backend = server.as_("backend")
        for match in ("m", "other", "over"):
            backend.create(match, **NAMES)
            backend.append(match, move(0, 1, "e4"))
        backend.append("over", resign(1, 1))
        setup = payload(DUEL[0]["setup"])
        backend.create("duel", "relics", setup=setup, players=["ann-4417"], reveal=True)
        backend.append("duel", *[act(0, n, line["action"]) for n, line in enumerate(DUEL[1:], 1)])
        yield server


def denied(call):
    return refusal("PERMISSION_DENIED", "NOT_ALLOWED", call).message


def test_every_method_has_an_entry_in_the_table_and_in_the_docs(client):
    assert sorted(client.GetCaller().methods) == sorted(METHODS) == sorted(TABLE)


@pytest.mark.parametrize("role", ROLES)
def test_a_role_may_call_what_the_docs_say_and_nothing_else(studio, role):
    client = studio.as_(role)
    expected = {name for name, (roles, _) in TABLE.items() if role in roles}
    assert {name for name in METHODS if lets_in(client, name, about(name, "m"))} == expected
    assert set(client.GetCaller().methods) == expected


def test_no_method_answers_without_a_token(studio):
    nobody = Client(studio.channel)
    for name in METHODS:
        refusal(
            "UNAUTHENTICATED", "BAD_TOKEN", lambda n=name: first_answer(nobody, n, about(n, "m"))
        )


@pytest.mark.parametrize("role", ROLES)
def test_a_token_that_names_a_match_is_good_for_no_other(studio, role):
    client = studio.as_(role, match="m")

    def open_to(match):
        return {name for name in METHODS if lets_in(client, name, about(name, match))}

    def listed(*words):
        return {name for name, (roles, word) in TABLE.items() if role in roles and word in words}

    assert open_to("m") == listed("yes", "its match")
    assert open_to("other") == open_to("") == listed("yes")


def test_one_foreign_match_spoils_a_request(studio):
    backend = studio.as_("backend", match="m")
    denied(lambda: list(backend.Verify(matches=["m", "other"])))
    denied(lambda: list(backend.Verify(all=True)))
    appends = [{"match": match, "events": [move(1, 1, "e5")]} for match in ("m", "other")]
    denied(lambda: list(backend.AppendStream([{"appends": appends}])))
    assert studio.as_("backend").GetMatch(match="m").match.turns == 1


@pytest.mark.parametrize(
    "intruder",
    [
        {"match": "other", "events": [move(1, 1, "e5")]},
        {"match": "m", "events": [move(0, 2, "Nf3")]},
    ],
)
def test_each_request_of_a_stream_is_checked(studio, intruder):
    requests = [
        {"appends": [{"match": "m", "events": [move(1, 1, "e5")]}]},
        {"appends": [intruder]},
        {"appends": [{"match": "m", "events": [resign(1, 2)]}]},
    ]
    answers = studio.as_("player", seat=1).AppendStream(requests)
    assert next(answers).results[0].stored.receipt.events == 2
    denied(lambda: next(answers))
    events = {m.match: m.events for m in studio.as_("backend").ListMatches().matches}
    assert (events["m"], events["other"]) == (2, 1)


def test_a_player_acts_for_its_own_seat_only(studio):
    white = studio.as_("player")
    assert "for seat 0, not seat 1" in denied(lambda: white.append("m", move(1, 1, "e5")))
    denied(lambda: white.append("m", resign(1, 1)))
    denied(lambda: white.append("m", move(0, 1, "e4"), move(1, 1, "e5")))
    for report in ({"seat": 1}, {"referee": True}):
        denied(lambda r=report: white.ReportViews(match="m", reports=[{"hash": "h", **r}]))
    white.ReportViews(match="m", reports=[{"hash": "h"}])
    assert studio.as_("player", seat=1).append("m", move(1, 1, "e5")).receipt.events == 2


@pytest.mark.parametrize("sender", ["SENDER_SEAT", "SENDER_REFEREE", "SENDER_SERVER"])
def test_a_player_cannot_declare_a_win_or_swap_a_one_seat_profile(studio, sender):
    number = {"SENDER_SEAT": len(DUEL)}.get(sender, 1)
    player = studio.as_("player", match="duel")
    endings = [
        {"end": {"reason": f"END_REASON_{r}", "winners": [0]}} for r in ("DECLARED", "TIMEOUT")
    ]
    for body in [{"propose": {"profile": payload({})}}, *endings]:
        denied(lambda b=body: player.append("duel", {"sender": sender, "number": number, **b}))
    by_referee = {"sender": "SENDER_REFEREE", "number": 1, **endings[0]}
    assert studio.as_("backend").append("duel", by_referee).receipt.finished


def all_answers(client, match):
    """The bytes of everything that the client can get about `match`, asking as an auditor."""
    seen = b""
    for name, method in METHODS.items():
        request = about(name, match)
        if "viewer" in method.input_type.fields_by_name:
            request["viewer"] = {"auditor": {}}
        try:
            answer = first_answer(client, name, request)
        except grpc.RpcError as failure:
            seen += failure.details().encode()
        else:
            seen += answer.SerializeToString() if answer else b""
    return seen


@pytest.mark.parametrize("role", ["player", "spectator", "analyst"])
def test_no_call_shows_a_live_secret_to_one_who_is_no_auditor(studio, role):
    backend = studio.as_("backend")
    header = backend.GetMatch(match="duel", viewer=AUDITOR).match
    digest = backend.GetState(match="duel", viewer=AUDITOR).digest
    hidden = [header.raw_seed, header.salt, digest.encode()]
    seen = all_answers(studio.as_(role, match="duel" if role == "player" else None), "duel")
    assert header.seed_commitment in seen
    assert [secret for secret in hidden if secret in seen] == []
    seen = all_answers(studio.as_("support"), "duel")
    assert all(secret in seen for secret in hidden)


def test_a_player_cannot_learn_a_live_seed_through_a_fork_preview_or_export(studio):
    token = studio.token("player", match="duel")
    player = studio.as_("player", match="duel")
    denied(lambda: player.ForkMatch(match="duel", fork="mine"))
    denied(lambda: list(player.Preview(match="duel", profile=payload({}))))
    denied(lambda: list(player.ExportCase(match="duel")))
    denied(lambda: list(studio.as_("analyst").Preview(match="duel", profile=payload({}))))
    cli = Cli("--server", studio.address, "--token", token)
    assert "only an auditor" in cli("export", "duel", status=1).stderr

    # Nor by ending a fork that the backend made for it.
    backend = studio.as_("backend")
    backend.ForkMatch(match="duel", fork="practice")
    learner = studio.as_("player", match="practice")
    number = learner.GetState(match="practice").next_numbers[0]
    assert learner.append("practice", resign(0, number)).receipt.finished
    seed = backend.GetMatch(match="duel", viewer=AUDITOR).match.raw_seed
    assert seed not in all_answers(learner, "practice")

    player.append("duel", resign(0, len(DUEL)))
    assert json.loads(cli("export", "duel").stdout.splitlines()[0])["raw_seed"] == seed.hex()


def test_a_player_sees_through_its_own_eyes(studio):
    black = studio.as_("player", seat=1)
    for viewer in ({}, {"auditor": {}}, {"seat": 1}):
        state = black.GetState(match="m", legal_actions=True, viewer=viewer)
        assert (len(state.legal_actions), state.digest) == (20, "")
    assert not black.GetState(match="m", legal_actions=True, viewer={"spectator": {}}).legal_actions
    denied(lambda: black.GetState(match="m", viewer={"seat": 0}))
    denied(lambda: studio.as_("spectator").GetState(match="m", viewer={"seat": 0}))


def test_an_analyst_learns_no_names(studio):
    analyst = studio.as_("analyst")
    names = [b"ann-4417", b"bo-9203", b"ann@example.com"]
    for match in ("m", "over"):
        seen = all_answers(analyst, match)
        assert [name for name in names if name in seen] == []
    assert analyst.GetMatch(match="over").match.raw_seed
    assert all(name in all_answers(studio.as_("support"), "over") for name in names)


@pytest.mark.parametrize("probe", [{"player": "ann-4417"}, {"labels": NAMES["labels"]}])
def test_an_analyst_cannot_probe_for_a_name_with_a_filter(studio, probe):
    analyst = studio.as_("analyst")
    chosen = {"game": "chess", **probe}
    requests = {
        name: {"filter": chosen} for name in ("ListMatches", "QueryStats", "ListFacts", "Preview")
    }
    if "labels" in probe:  # A listing takes any label, and finds only the public ones.
        assert not analyst.ListMatches(**requests.pop("ListMatches")).matches
    for name, request in (requests | {"ListEffects": {"filter": {"matches": chosen}}}).items():
        assert "by player, or by a label" in denied(
            lambda n=name, r=request: first_answer(analyst, n, r)
        )


def test_a_library_is_its_subjects(studio):
    ann, bo = studio.as_("player", sub="ann"), studio.as_("player", sub="bo")
    ann.SaveProfile(name="mine", game="chess")
    assert not bo.ListProfiles().profiles
    denied(lambda: bo.DeleteProfile(owner="ann", name="mine"))
    denied(lambda: studio.as_("analyst").ListProfiles(owner="ann"))
    denied(studio.as_("player", sub=None).ListProfiles)
    assert [p.name for p in studio.as_("backend").ListProfiles(owner="ann").profiles] == ["mine"]


def test_a_player_and_a_namesake_on_the_staff_have_separate_libraries(studio):
    analyst, player = (studio.as_(role, sub="sam") for role in ("analyst", "player"))
    analyst.SaveProfile(name="next patch", game="chess")
    assert not player.ListProfiles().profiles
    denied(lambda: player.ListProfiles(staff=True))
    player.SaveProfile(name="mine", game="chess")

    admin = studio.as_("admin")
    admin.ErasePlayer(player="sam")
    assert not player.ListProfiles().profiles
    for kept in (analyst.ListProfiles(), admin.ListProfiles(owner="sam", staff=True)):
        assert [profile.name for profile in kept.profiles] == ["next patch"]
    admin.ErasePlayer(player="sam", staff=True)
    assert not analyst.ListProfiles().profiles
