"""Tokens for some games, and read-only ones, in every method.

What is expected is in docs/reference/access.md. A new method is closed to both kinds of token, so
these tests fail until its row opens it, or the docs say that it stays closed.
"""

import re

import pytest
from cli import run
from client import AUDITOR, METHODS, act, move, payload, refusal, resign
from harness import ROOT
from test_disclosure import CARDS, HANDS, MAZE, SEED, answer, requests_about, version_of
from tokens import KeyedServer, bearing

MATCH = "marked-match"
# The requests are about the game "cards". These would tell another game's token something of it.
MARKERS = [b"cards", b"marked", SEED]
SOLO = MAZE.replace("maze", "cards-solo")
NEVER_SUCCEED = {"GetTombstone", "OpenShareLink", "Inspect"}


def documented(start):
    """The calls in the paragraph that starts so."""
    page = (ROOT / "docs/reference/access.md").read_text()
    return set(re.findall(r"`(\w+)`", page.split(start)[1].split("\n\n")[0])) & set(METHODS)


@pytest.fixture
def studio(tmp_path):
    """A finished match and some of everything else, in each of the games "cards" and "dice"."""
    with KeyedServer(tmp_path, "--backups", tmp_path) as server:
        admin = server.as_("admin")
        for game, match in (("cards", MATCH), ("dice", "own")):
            admin.AddRuleset(source=(CARDS % game).encode(), no_check=True)
            secrets = {"setup": HANDS, "raw_seed": SEED, "players": ["marked-player"]}
            admin.create(
                match,
                game,
                **(secrets if game == "cards" else {"setup": payload({"hands": ["a"]})}),
            )
            for seat in (0, 1):
                admin.append(match, act(seat, 1, {"discard": "own_discard"}))
            assert not answer(admin, "Append", {"match": match, "events": [act(1, 2, {})]})[1]
            admin.append(match, resign(0, 2))
            admin.OpenDispute(match=match, ticket="T-0")
        admin.SaveProfile(name="mine", game="cards")
        admin.AddRuleset(source=(CARDS % "cards" + "-- newer").encode(), no_check=True)
        admin.SetViewerPage(game="cards", html="<p>marked</p>")
        admin.AddRuleset(source=SOLO.encode(), no_check=True)
        daily = {"challenge": "marked-daily", "game": "cards-solo", "seed": "marked seed"}
        admin.CreateChallenge(challenge=daily)
        newer = {"game": "cards", "version": version_of(CARDS % "cards" + "-- newer")}
        server.requests = requests_about(MATCH, tmp_path) | {
            "CreateChallenge": {"challenge": daily},
            "RetireRuleset": newer,
            "Prune": {"before": {"seconds": 1}, "filter": {"game": "cards"}},
        }
        for name in ("GetChallenge", "CloseChallenge", "GetLeaderboard"):
            server.requests[name] = {"challenge": "marked-daily"}
        yield server


def succeeding(studio, client):
    succeeded = set()
    for name, request in studio.requests.items():
        if answer(client, name, request)[1]:
            succeeded.add(name)
            if name in ("CreateMatch", "ForkMatch"):  # It would keep the seed in play.
                made = request.get("fork", "spare")
                studio.as_("admin").EndMatch(match=made, end={"reason": "END_REASON_ABANDONED"})
    return succeeded


def everything(studio):
    """All that a call could change."""
    admin = studio.as_("admin")
    reads = ["StreamFeed", "ListDisputes", "ListAttempts", "ListReports", "ListProfiles"]
    reads += ["ListRulesets", "GetViewerPage", "ListSigningKeys", "ListChallenges"]
    return {name: answer(admin, name, studio.requests[name]) for name in reads}


def denied(call):
    return refusal("PERMISSION_DENIED", "NOT_ALLOWED", call).message


def test_a_token_for_a_game_may_make_every_call_about_it_but_the_documented(studio):
    client = studio.as_("admin", games=["cards", "cards-solo"])
    expected = set(METHODS) - documented("These need a token for every game:")
    assert set(client.GetCaller().methods) == expected
    assert succeeding(studio, client) == expected - NEVER_SUCCEED


@pytest.mark.parametrize("games", [["dice"], ["dice", "chess"]])
def test_a_token_for_other_games_sees_nothing_and_changes_nothing(studio, games):
    before = everything(studio)
    client = studio.as_("admin", games=games)
    for name, request in studio.requests.items():
        if name == "Prune":
            request = {"before": {"seconds": 2**33}, "filter": {"game": "cards"}}
        if name == "EndMatch":
            request = request | {"match": MATCH}
        reply, succeeded = answer(client, name, request)
        if succeeded or name == "AppendStream":
            reply = reply.replace(f'"{MATCH}"'.encode(), b"")  # A refusal quotes the request.
            assert not [marker for marker in MARKERS if marker in reply], name
        else:
            assert re.search(b"token|link", reply), name
    assert everything(studio) == before


def test_a_request_that_names_no_game_shows_only_the_tokens(studio):
    client = studio.as_("admin", games=["dice"])
    broad = {name: {} for name in METHODS} | {
        "Verify": {"all": True},
        "QueryStats": {"wait": True},
        "ListFacts": {"figure": "FIGURE_MATCHES"},
        "Preview": {"profile": payload({})},
        "Prune": {"before": {"seconds": 2**33}, "dry_run": True},
        "ListAttempts": {"player": "marked-player"},
    }
    showed_own = set()
    for name, request in broad.items():
        reply, _ = answer(client, name, request)
        assert not [marker for marker in MARKERS if marker in reply], name
        showed_own |= {name} if b"own" in reply or b"dice" in reply else set()
    lists = {"ListMatches", "StreamFeed", "ListEffects", "FollowEffects", "ListDisputes"}
    assert lists | {"ListRulesets", "QueryStats", "ListFacts"} <= showed_own
    assert list(client.Verify(all=True))[-1].matches == 1
    several = studio.as_("admin", games=["dice", "chess"])
    assert "must name one" in denied(lambda: list(several.Verify(all=True)))


def test_one_games_backend_cannot_write_to_anothers_match(studio):
    studio.as_("backend").create("theirs")
    backend = studio.as_("backend", games=["dice"])
    backend.create("ours", "dice", setup=HANDS)
    appends = [
        {"match": "theirs", "events": [move(0, 1, "e4")]},
        {"match": "ours", "events": [act(0, 1, {"discard": "d"})]},
    ]
    theirs, ours = next(backend.AppendStream([{"appends": appends}])).results
    assert "not for the game" in theirs.error.message
    assert ours.stored.receipt.events == 1

    for spec in ({"match": "theirs", "game": "dice", "seed": "s"}, {"match": "theirs"}):
        upload = {"spec": spec, "events": [resign(0, 1)]}
        assert next(backend.ImportMatches([{"matches": [upload]}])).results[0].HasField("error")
        assert not answer(backend, "CreateMatch", {"spec": spec})[1]
    assert studio.as_("backend").GetMatch(match="theirs").match.events == 0


def test_an_admin_adds_only_its_own_games(studio):
    admin = studio.as_("admin", games=["embers"])
    denied(lambda: admin.AddRuleset(log_only="ashes"))
    assert admin.AddRuleset(log_only="embers").ruleset.name == "embers"


def test_an_issued_token_keeps_the_scope(studio):
    backend = studio.as_("backend", games=["dice"])
    player = bearing(studio.channel, backend.IssueToken(match="own", seat=0, subject="ann").token)
    assert player.GetState(match="own").turn == 2
    denied(lambda: player.GetViewerPage(game="cards"))
    denied(lambda: backend.IssueToken(challenge="marked-daily", subject="ann"))


def test_a_run_needs_a_token_for_its_challenges_game(studio):
    upload = {"challenge": "marked-daily", "events": [{"action": payload({"route": "r"})}]}
    upload["spec"] = {"players": ["ann"]}
    for game, stored in (("dice", False), ("cards-solo", True)):
        (page,) = studio.as_("backend", games=[game]).ImportMatches([{"matches": [upload]}])
        assert page.results[0].HasField("outcome") == stored


def test_a_library_keeps_other_games_profiles(studio):
    client = studio.as_("admin", games=["dice"])
    denied(lambda: client.SaveProfile(name="mine", game="dice"))
    evicted = [client.SaveProfile(name=f"p{n}", game="dice", evict=True).evicted for n in range(20)]
    assert evicted[-1] == "p0"
    assert studio.as_("admin").GetProfile(name="mine").profile.game == "cards"


def test_an_analysts_scope_adds_to_its_role(studio):
    (match,) = studio.as_("analyst", games=["cards"]).ListMatches(viewer=AUDITOR).matches
    assert (match.match, match.players) == (MATCH, [])


def test_a_read_only_token_may_make_every_call_but_the_documented_and_changes_nothing(studio):
    before = everything(studio)
    client = studio.as_("admin", read_only=True)
    expected = set(METHODS) - documented("A token with `read_only` may not call")
    assert set(client.GetCaller().methods) == expected
    assert succeeding(studio, client) == expected - NEVER_SUCCEED - {"GetDispute"}
    assert everything(studio) == before


def test_the_command_signs_both_claims(studio):
    sign = ["token", "--key", studio.secret_file, "--role", "backend"]
    token = run(*sign, "--game", "dice", "--game", "chess", "--read-only").stdout.strip()
    client = bearing(studio.channel, token)
    assert (client.GetCaller().games, client.GetCaller().read_only) == (["dice", "chess"], True)
    assert "read-only" in denied(lambda: client.create("new"))
