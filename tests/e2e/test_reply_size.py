"""Every reply fits the 4 MiB that a stock gRPC client, such as these tests' own, accepts."""

import itertools
import json

from cli import Cli
from client import AUDITOR, act, payload
from scoresheet import Client


def add_game(client, name, body):
    source = f'return {{ name = "{name}", init = function() return {{}} end, {body} }}'
    client.AddRuleset(source=source.encode(), no_check=True)


def test_legal_actions_come_in_several_replies(server, client):
    body = """seats = 8, apply = function() end, legal_actions = function()
        local all, filler = {}, string.rep("x", 900)
        for i = 1, 500 do all[i] = { i = i, filler = filler } end
        return all
    end"""
    add_game(client, "wide", body)
    client.create("m", "wide")
    assert client.GetState(match="m", viewer=AUDITOR, legal_actions=True).legal_actions_cut
    [state] = Cli("--server", server.address).json("state", "m", "--legal")
    numbers = [action["i"] for action in state["legal_actions"]]
    listed = list(zip(state["legal_seats"], numbers, strict=True))
    assert listed == [(seat, i + 1) for seat in range(8) for i in range(500)]
    with Client(server.address) as sdk:
        legal = sdk.state("m", "auditor", legal_actions=True).legal_actions
    assert [(each.seat, each.action["i"]) for each in legal] == listed


def test_a_page_can_end_among_the_effects_of_one_event(client):
    count = 27_000
    name, match = "g" * 40, "m" * 128
    body = f"""apply = function(_, _, _, ctx)
        for i = 1, {count} do ctx.emit{{ kind = "k", value = i }} end
    end"""
    add_game(client, name, body)
    client.create(match, name)
    client.append(match, act(0, 1, {}))

    def follow(**request):
        stream = client.FollowEffects(**request)
        page = next(stream)
        stream.cancel()
        return page, page.cursor

    def list_page(**request):
        page = client.ListEffects(**request)
        return page, page.next_cursor

    for read, only in itertools.product([list_page, follow], [None, match]):
        values, cursor = [], ""
        while len(values) < count:
            page, cursor = read(filter={"match": only}, cursor=cursor, viewer=AUDITOR)
            values += [found.effect.value for found in page.effects]
        assert values == list(range(1, count + 1))


def test_a_large_header_shares_no_page_with_many_effects(client):
    count = 65
    source = f"""local function shout(ctx)
        for i = 1, {count} do ctx.emit{{ kind = "k", details = {{ x = ("x"):rep(16000) }} }} end
    end
    return {{ name = "loud", profile = {{ text = {{ "" }} }},
        init = function(_, ctx) shout(ctx) return {{}} end,
        apply = function(_, _, _, ctx) shout(ctx) ctx.finish{{ winners = {{ 0 }} }} end }}"""
    client.AddRuleset(source=source.encode(), no_check=True)
    large = payload({"text": ["y" * 209_000] * 5})
    labels = {"note": "z" * 60_000}
    client.create("m", "loud", setup=large, profile=large, labels=labels)
    stream = client.StreamMatch(match="m", viewer=AUDITOR, follow=True, views=True)
    pages = [next(stream)]
    client.append("m", act(0, 1, {}))
    pages += stream
    assert sum(len(page.start_effects) for page in pages) == count
    assert [len(event.effects) >= count for page in pages for event in page.events] == [True]
    assert [page.match.finished for page in pages if page.HasField("match")] == [False, True]
    assert sum(page.ByteSize() for page in pages) > 8 * 2**20  # Or it would prove nothing.


def test_a_list_of_rulesets_has_pages(server, client):
    versions = 1100
    summary = r'string.rep("\1", 1000)'  # Each byte is shown as four.
    for i in range(versions):
        add_game(client, f"g{i % 50}", f"summary = {summary}, apply = function() return {i} end")
    listed = Cli("--server", server.address).json("rules", "list")
    assert len({rules["version"] for rules in listed if rules["name"][1].isdigit()}) == versions


def test_one_export_call_gives_many_matches_with_their_reports(client):
    for match in "abc":
        client.create(match, "log-only")
        client.append(match, act(0, 1, {"data": match}), act(0, 2, {"data": match}))
    client.ReportViews(match="b", reports=[{"turn": turn, "hash": "h"} for turn in [1, 0]])
    pages = client.ExportMatches(matches=["a", "nothing", "b"], viewer=AUDITOR, reports=True)
    items = [item for page in pages for item in page.items]
    assert [item.WhichOneof("item") for item in items] == [
        *["match", "event", "event", "complete"],
        "error",
        *["match", "report", "event", "report", "event", "complete"],
    ]
    assert json.loads(items[-2].event.action.json)["data"] == "b"
