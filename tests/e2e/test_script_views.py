"""What a script shows each viewer, and what happens when showing it fails."""

import json

import pytest
from cli import Cli
from client import AUDITOR, act, refusal
from test_scripts import FAULTS, names_line

WHISPERS = """return { name = "whispers", seats = 3,
  init = function() return {} end,
  apply = function() end,
  view_action = function(action, seat, viewer)
    if viewer == nil then return { from = seat } end
    if viewer == action.to then return { word = action.word, heard_by = viewer } end
  end }
"""


def failing_in(function, body):
    """A script whose `function` begins on line 4 and, once a seat has acted, runs `body` on 5."""
    return f"""return {{ name = "trial", seats = 2,
  init = function() return {{}} end,
  apply = function(state, seat, action) state.go = action.go end,
  {function} = function(state) if state.go then
    {body}
  end return {{}} end }}
""".encode()


def test_view_action_is_asked_for_each_viewer_on_every_way_to_read(server, client):
    said = {"to": 2, "word": "psst"}
    client.AddRuleset(source=WHISPERS.encode())
    client.create("m", "whispers")
    client.append("m", act(1, 1, said))

    def action_of(event):
        return json.loads(event.action.json or "null")

    for viewer, expected in [
        ({"seat": 0}, None),
        ({"seat": 1}, said),
        ({"seat": 2}, {"word": "psst", "heard_by": 2}),
        ({"spectator": {}}, {"from": 1}),
        ({"auditor": {}}, said),
    ]:
        (streamed,) = client.events("m", viewer=viewer)
        (listed,) = client.ListEvents(match="m", viewer=viewer).events
        assert action_of(streamed) == action_of(listed) == expected
        assert ("psst" in str(streamed)) == ("psst" in str(expected))
    feed = [item for page in client.StreamFeed(viewer={"spectator": {}}) for item in page.items]
    assert action_of(feed[-1].event) == {"from": 1}
    assert "psst" not in Cli("--server", server.address)("replay", "m", "--seat", 0).stdout


READS = {
    "view": lambda client, match: client.GetState(match=match, viewer={"seat": 1}),
    "legal_actions": lambda client, match: client.GetState(
        match=match, viewer=AUDITOR, legal_actions=True
    ),
    "view_action": lambda client, match: client.ListEvents(match=match, viewer={"seat": 1}),
}


@pytest.mark.parametrize("function", READS)
def test_a_fault_in_a_read_fails_only_that_call_and_names_its_line(server, client, function):
    bodies = ["return state.no.such", FAULTS["endless loop in pcall"][0], FAULTS["memory hog"][0]]
    for number, body in enumerate(bodies):
        match = f"m{number}"
        client.AddRuleset(source=failing_in(function, body))
        client.create(match, "trial")
        client.append(match, act(0, 1, {"go": True}))
        error = refusal(
            "FAILED_PRECONDITION", "SCRIPT_FAULT", lambda m=match: READS[function](client, m)
        )
        assert f"in {function} " in error.message
        assert names_line(error.message, 5), error.message

        client.append(match, act(1, 1, {"go": False}))
        assert client.GetState(match=match, viewer={"seat": 1}, legal_actions=True).turn == 2
    assert Cli("--server", server.address).json("verify", "--all")[-1]["events"] == 6


def test_a_faulty_view_action_does_not_stop_the_feed_of_other_matches(client):
    client.AddRuleset(source=failing_in("view_action", "error('oops')"))
    client.create("bad", "trial")
    client.append("bad", act(0, 1, {"go": True}))
    client.create("good")
    feed = [item for page in client.StreamFeed(viewer={"spectator": {}}) for item in page.items]
    assert [item.match for item in feed] == ["bad", "bad", "good"]
    assert feed[1].event.HasField("action")
    assert feed[1].event.action.WhichOneof("form") is None


@pytest.mark.parametrize("value", [{}, None])
def test_what_lua_cannot_hold_is_no_secret(client, value):
    source = """return { name = "echo", public_setup = true, init = function() return {} end,
        apply = function() end, view = function(state) return state end,
        view_action = function(action) return action end }"""
    client.AddRuleset(source=source.encode(), no_check=True)
    client.create("m", "echo")
    client.append("m", act(0, 1, {"v": value}))
    assert client.GetState(match="m").turn == 1
