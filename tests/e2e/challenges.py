"""A small game with scores, and the steps that tests of its challenges share."""

from cli import Cli, run
from client import AUDITOR, payload
from tokens import KeyedServer

# A run scores what it says, times the profile's `worth`. Ten minutes of silence end it.
SAY = """
return {
  name = "say", seats = 1, profile = { worth = 1 }, fractional_actions = true,
  init = function(setup, ctx)
    ctx.set_timer("silence", setup.patience or 600000)
    return { said = { 0 }, luck = ctx.random("luck", 1000) }
  end,
  apply = function(state, seat, action, ctx)
    state.said[1] = action.say * ctx.profile.worth
    if not action.more then ctx.finish { scores = { state.said[1] } } end
  end,
  on_timer = function(state, name, ctx) ctx.finish { scores = { -1 } } end,
}
"""
PATCHED = SAY + "-- patched"
NOON = "2026-03-01T12:00:00Z"
MORE = {"action": {"say": 1, "more": True}}


def say(score, **opening):
    """The lines of a run."""
    return [{"game": "say", **opening}, {"action": {"say": score}}]


def upload(client, *runs, challenge="daily"):
    """Each run is (player, score), and perhaps a word that makes it differ."""
    matches = [
        {
            "challenge": challenge,
            "spec": {"players": [player]},
            "events": [{"action": payload({"say": score, "word": word})}],
        }
        for player, score, *word in runs
    ]
    return [r for page in client.ImportMatches([{"matches": matches}]) for r in page.results]


def open_daily(client, **terms):
    client.AddRuleset(source=SAY.encode())
    return client.CreateChallenge(challenge={"challenge": "daily", "game": "say", **terms})


def board(client, **request):
    places = client.GetLeaderboard(**{"challenge": "daily", "limit": 1000, **request}).places
    return [(place.rank, place.player, place.score, place.match) for place in places]


def stored_matches(client):
    page = client.ListMatches(viewer=AUDITOR)
    matches = list(page.matches)
    while page.next_cursor:
        page = client.ListMatches(viewer=AUDITOR, cursor=page.next_cursor)
        matches += page.matches
    return matches


def void(client, match):
    client.OpenDispute(match=match, ticket="T")
    verdict = {"finding": "FINDING_UPHELD", "void_match": True}
    client.ResolveDispute(match=match, ticket="T", verdict=verdict)


class Studio(KeyedServer):
    def player(self, name, challenge="daily"):
        return self.as_("player", sub=name, challenge=challenge, match=None, seat=None)

    def cli(self, *claims):
        token = run("token", "--key", self.secret_file, *claims).stdout.strip()
        return Cli("--server", self.address, "--token", token)

    def device(self, name):
        return self.cli("--role", "player", "--challenge", "daily", "--subject", name)

    def operator(self):
        return self.cli("--role", "admin", "--subject", "ops")
