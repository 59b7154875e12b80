"""Plants a marker in each kind of secret, and looks for it in every answer of every method.

What is expected is the table in docs/reference/access.md.
"""

import base64
import hashlib
import re

import grpc
import pytest
from client import AUDITOR, METHODS, act, payload, resign
from databases import wait_until
from harness import ROOT
from tokens import ROLES, KeyedServer

# Each seat is dealt a card from the setup, and discards in secret. A discard may set secret timers.
CARDS = """
return {
  name = "%s",
  init = function(setup) return { hands = setup.hands, discards = {} } end,
  apply = function(state, seat, action, ctx)
    if not action.discard then ctx.reject("you hold " .. state.hands[seat + 1]) end
    state.discards[#state.discards + 1] = action.discard
    ctx.emit { kind = "relic_effect", source = action.discard, value = 1, visible_to = { seat } }
    ctx.emit { kind = "shout", source = action.shout or "pass", visible_to = "all" }
    for name, ms in pairs(action.timers or {}) do ctx.set_timer(name, ms) end
  end,
  on_timer = function(state, name) assert(name:sub(-3) ~= "dud") end,
  view = function(state, seat) return { hand = seat and state.hands[seat + 1] } end,
  legal_actions = function(state, seat) return { { discard = state.hands[seat + 1] } } end,
}
"""
SEED = b"marked seed of thirty-two bytes!"
MARKERS = {
    "another seat's secrets": [b"marked_card", b"marked_discard"],
    "a secret timer's name": [b"marked_fuse", b"marked_dud", b"marked_bomb"],
    "the seed": [SEED],
    "a private label": [b"marked-address"],
    "a label that `--analyst-label` names": [b"marked-class"],
    "a public label": [b"marked-event"],
    "a player's id": [b"marked-player"],
    "another player's run, in another game": [b"marked_shout", b"marked_treasure"],
}
HANDS = payload({"hands": ["own_card", "marked_card"]})
# One fires, one is dropped, and one is still to come.
TIMERS = {"marked_dud": 1, "marked_fuse": 2, "marked_bomb": 86_400_000}
VIEWERS = [None, {"auditor": {}}, {"analyst": {}}, {"spectator": {}}, {"seat": 0}, {"seat": 1}]
WHEN = {
    "✓": {"open", "ended", "revealed"},
    "after the end": {"ended", "revealed"},
    "if revealed": {"revealed"},
    "": set(),
}


def version_of(source):
    return hashlib.sha256(source.encode()).hexdigest() + "-2"


def documented(role, phase):
    page = (
        (ROOT / "docs/reference/access.md").read_text().split("## Who sees what")[1].split("\n#")[0]
    )
    rows = [[cell.strip() for cell in row.split("|")[1:-1]] for row in re.findall(r"\|.*\|", page)]
    column = rows[0].index(role)
    assert sorted(row[0] for row in rows[2:]) == sorted(MARKERS)
    return {row[0] for row in rows[2:] if phase in WHEN[row[column]]}


def requests_about(match, backups):
    """A request that each method can answer. None of them changes `match`."""
    one = {"match": match}
    game = {"game": "cards"}
    ticket = {**one, "ticket": "T-1"}
    profile = {"name": "mine"}
    daily = {"challenge": "spare"}
    retry = {**one, "events": [act(0, 1, {"discard": "own_discard"})]}
    spec = {**game, "setup": HANDS, "raw_seed": SEED}
    return {
        "GetCaller": {},
        "IssueToken": one,
        "CreateReplayLink": one,
        "CreateChallenge": {"challenge": {**daily, "game": "runes", "score": "gold"}},
        "GetChallenge": daily,
        "ListChallenges": {},
        "CloseChallenge": daily,
        "GetLeaderboard": daily,
        "CreateMatch": {"spec": {**spec, "match": "spare"}},
        "Append": retry,
        "AppendStream": {"appends": [retry]},
        "ImportMatches": {"matches": [{"spec": {**spec, **one}}]},
        "SignReceipt": one,
        "CheckReceipt": {"receipt": {**one, "signature": b"forged"}},
        "GetTombstone": one,
        "ListSigningKeys": {},
        "ListMatches": {},
        "GetMatch": one,
        "GetState": {**one, "legal_actions": True, "drawing": True},
        "ListEvents": {**one, "views": True},
        "StreamMatch": {**one, "drawings": True, "views": True},
        "StreamFeed": {},
        "ExportMatches": {"matches": [match], "reports": True},
        "ForkMatch": {**one, "fork": f"fork-of-{match}"},
        "ListEffects": {"filter": one},
        "FollowEffects": {"filter": one},
        "QueryStats": {"filter": game, "wait": True},
        "ListFacts": {"filter": game, "figure": "FIGURE_MATCHES"},
        "SummariseMatch": one,
        "ExportTables": {"matches": [match]},
        "Preview": {**one, "profile": payload({})},
        "Verify": {"matches": [match]},
        "ReportViews": {**one, "reports": [{"hash": "h"}]},
        "ListReports": one,
        "FindDesync": one,
        "ExplainTurn": {**one, "turn": 3 if match == "m" else 2},
        "ExplainMatch": one,
        "DiffState": {**one, "to_turn": 2},
        "ListAttempts": one,
        "StreamPlayerRecord": {"player": "marked-player"},
        "OpenDispute": {**ticket, "note": "a complaint"},
        "AddDisputeNote": {**ticket, "note": "a note", "note_id": "c1"},
        "RedactDisputeNote": {**ticket, "entry": 2},
        "ResolveDispute": {**ticket, "verdict": {"finding": "FINDING_REJECTED"}},
        "GetDispute": ticket,
        "ListDisputes": one,
        "EndMatch": {"match": "spare", "end": {"reason": "END_REASON_ABANDONED"}},
        "ExportCase": one,
        "ErasePlayer": {"player": "marked-player", "dry_run": True},
        "ListAccessLog": one,
        "ListRulesets": {},
        "AddRuleset": {"source": (CARDS % "cards").encode(), "no_check": True},
        "RetireRuleset": {"game": "dungeon", "version": version_of(CARDS % "dungeon")},
        "GetScript": game,
        "GetCatalogue": game,
        "ValidateProfile": game,
        "Inspect": {**one, "subject": "hands"},
        "SetViewerPage": {**game, "html": "<p>a page</p>"},
        "GetViewerPage": game,
        "SaveProfile": {**profile, **game},
        "ListProfiles": {},
        "GetProfile": profile,
        "StarProfile": profile,
        "DeleteProfile": profile,
        "CreateShareLink": {**profile, **game},
        "OpenShareLink": {"link": "none"},
        "Rebuild": {},
        "Compact": {},
        "RotateSigningKey": {},
        "Backup": {"folder": str(backups / match)},
        "Prune": {"before": {"seconds": 1}, "dry_run": True},
    }


def answer(client, name, request):
    """The bytes of the reply, of every page, or of the failure; and whether it succeeded."""
    try:
        two_way = name in ("AppendStream", "ImportMatches")
        reply = getattr(client, name)([request]) if two_way else getattr(client, name)(**request)
        pages = reply if isinstance(reply, grpc.Call) else [reply]
        if name == "FollowEffects":  # It never ends.
            pages = [next(reply)]
            reply.cancel()
        return b"".join(page.SerializeToString() for page in pages), True
    except grpc.RpcError as failure:
        return failure.details().encode(), False


def secrets_in(seen):
    def spellings(marker):
        return [marker, marker.hex().encode(), base64.b64encode(marker)]

    return {
        secret
        for secret, markers in MARKERS.items()
        if any(spelling in seen for marker in markers for spelling in spellings(marker))
    }


@pytest.fixture(scope="module", params=["open", "ended", "revealed"])
def studio(request, tmp_path_factory):
    """Match "m", in which seat 1 has the marked secrets, and a stranger's run of another game."""
    folder = tmp_path_factory.mktemp(request.param)
    with KeyedServer(folder, "--analyst-label", "class", "--backups", folder) as server:
        admin = server.as_("admin")
        for game in ("cards", "dungeon"):
            admin.AddRuleset(source=(CARDS % game).encode(), no_check=True)
        labels = {"ip": "marked-address", "class": "marked-class", "event": "marked-event"}
        reveal = request.param == "revealed"
        admin.create(
            "m",
            "cards",
            setup=HANDS,
            raw_seed=SEED,
            players=["ann", "marked-player"],
            labels=labels,
            public_labels=["event"],
            reveal=reveal,
        )
        admin.create("run", "dungeon", setup=payload({"hands": ["marked_treasure"]}), reveal=reveal)
        for match, shout in (("m", "pass"), ("run", "marked_shout")):
            discard = "marked_discard" if match == "m" else "junk"
            admin.append(match, act(0, 1, {"discard": "own_discard"}))
            timers = TIMERS if match == "m" else {}
            admin.append(match, act(1, 1, {"discard": discard, "shout": shout, "timers": timers}))
        wait_until(lambda: len(admin.events("m", viewer=AUDITOR)) == 4)
        admin.ReportViews(match="m", reports=[{"seat": 1, "view": '{"hand":"marked_card"}'}])
        assert not answer(admin, "Append", {"match": "m", "events": [act(1, 2, {})]})[1]
        if request.param != "open":
            for match in ("m", "run"):
                admin.append(match, resign(0, 2))
        server.phase, server.backups = request.param, folder
        yield server


def survey(studio, client, viewers, methods=METHODS):
    """The methods that showed each secret, and those that succeeded."""
    shown, succeeded = {}, set()
    for match in ("m", "run"):
        for name, request in requests_about(match, studio.backups).items():
            if name not in methods:
                continue
            takes_viewer = "viewer" in METHODS[name].input_type.fields_by_name
            for viewer in viewers if takes_viewer else [None]:
                seen, ok = answer(client, name, request | ({"viewer": viewer} if viewer else {}))
                succeeded |= {name} if ok else set()
                if ok and name in ("CreateMatch", "ForkMatch"):  # It would keep the seed in play.
                    made = request.get("fork", "spare")
                    studio.as_("admin").EndMatch(match=made, end={"reason": "END_REASON_ABANDONED"})
                for secret in secrets_in(seen):
                    shown.setdefault(secret, set()).add(name)
    return shown, succeeded


def test_every_method_has_a_request(tmp_path):
    assert sorted(requests_about("m", tmp_path)) == sorted(METHODS)


@pytest.mark.parametrize("role", ROLES)
def test_a_role_finds_the_secrets_that_the_docs_give_it_and_no_others(studio, role):
    scope = {"games": ["cards"]} if role == "spectator" else {}
    shown, succeeded = survey(studio, studio.as_(role, rate=100_000, **scope), VIEWERS)
    assert set(shown) == documented(role, studio.phase), shown
    if role == "admin":  # A request that nobody can make would prove nothing.
        hopeless = {"GetTombstone", "OpenShareLink", "Inspect"}
        assert set(METHODS) - succeeded == hopeless | (
            {"ExportCase", "CreateReplayLink"} if studio.phase == "open" else set()
        )


@pytest.mark.parametrize("viewer", [{"seat": 0}, {"spectator": {}}])
def test_a_backend_may_forward_what_it_reads_for_a_player(studio, viewer):
    reads = [name for name in METHODS if "viewer" in METHODS[name].input_type.fields_by_name]
    shown, _ = survey(studio, studio.as_("backend", match="m"), [viewer], reads)
    assert set(shown) == documented("player", studio.phase), shown


# The player holds the seed, so what a run could give away is how to play it.
MAZE = """
return {
  name = "maze", seats = 1,
  view_action = function(action) return action end,
  init = function(setup) return { map = setup.map } end,
  apply = function(state, seat, action, ctx)
    state.route = action.route
    ctx.emit { kind = "relic_effect", source = action.route, seat = 0, value = 1 }
    ctx.finish { winners = { 0 }, scores = { 7 } }
  end,
}
"""


@pytest.mark.parametrize("role", ["rival", "spectator", "analyst"])
def test_a_run_is_secret_until_its_challenge_closes(tmp_path, role):
    with KeyedServer(tmp_path) as server:
        admin = server.as_("admin")
        admin.AddRuleset(source=MAZE.encode())
        terms = {"seed": "marked seed", "setup": payload({"map": "marked_map"}), "reveal": True}
        admin.CreateChallenge(challenge={"challenge": "spare", "game": "maze", **terms})
        run = {"events": [{"action": payload({"route": "marked_route"})}]}
        as_player = {"challenge": "spare", "match": None, "seat": None, "rate": 100_000}
        (page,) = server.as_("player", **as_player).ImportMatches([{"matches": [run]}])
        match = page.results[0].match
        admin.QueryStats(filter={"game": "maze"}, wait=True)

        seed = hashlib.sha256(b"marked seed").digest()
        if role == "rival":
            client, markers = server.as_("player", **as_player, sub="rival"), [b"marked_route"]
        else:
            client = server.as_(role, rate=100_000)
            markers = [b"marked_route", b"marked_map", seed, b"marked seed"]

        def found():
            requests = requests_about(match, tmp_path) | {
                "ExplainTurn": {"match": match, "turn": 1}
            }
            for name in ("QueryStats", "ListFacts"):
                requests[name]["filter"] = {"game": "maze"}
            seen = {name: answer(client, name, request)[0] for name, request in requests.items()}
            seen["every effect"] = answer(client, "ListEffects", {})[0]
            return {(name, marker) for name in seen for marker in markers if marker in seen[name]}

        assert found() == set()
        admin.CloseChallenge(challenge="spare")
        assert {marker for _, marker in found()} == set(markers) - {b"marked seed"}
