"""Clients' reports, and the search for the first one that is wrong."""

import hashlib
import json
import re

import pytest
from cli import DUEL, Cli, chess
from client import AUDITOR, Client, act, move, payload, refusal, resign
from harness import ROOT
from pages import follow_page

PAGE = (ROOT / "docs/reference/reports.md").read_text()
VECTORS = re.findall(r"^view +(.*)\ncanonical +(.*)\nhash +(.*)", PAGE, re.MULTILINE)
RECIPE = {}
exec(re.search(r"```python\n(.*?)```", PAGE, re.DOTALL)[1], RECIPE)
view_hash = RECIPE["view_hash"]


@pytest.fixture
def cli(server):
    return Cli("--server", server.address)


def add_example(client, name):
    client.AddRuleset(source=(ROOT / f"examples/lua/{name}.lua").read_bytes())


def start_nim(client):
    add_example(client, "nim")
    client.create("m", "nim", setup=payload({"pile": 1000}))


def nim_view(turn, error=0):
    """The game as a client would work it out, if each seat takes one stone."""
    return {"pile": 1000 - turn + error, "to_move": turn % 2}


def take_one(turn, **report):
    return act((turn - 1) % 2, (turn + 1) // 2, {"take": 1}) | report


def seen_by(client, match, seat, **fields):
    viewer = {"seat": seat, "as_played": True}
    return json.loads(client.GetState(match=match, viewer=viewer, **fields).state.json)


def report(client, *reports, match="m"):
    return client.ReportViews(match=match, reports=reports)


def stored(client, match="m", **fields):
    page = client.ListReports(match=match, **{"viewer": AUDITOR} | fields)
    rest = (
        stored(client, match, **fields | {"cursor": page.next_cursor}) if page.next_cursor else []
    )
    return [
        (r.turn, "referee" if r.referee else r.seat, r.hash, r.view) for r in page.reports
    ] + rest


def test_a_field_planted_at_turn_37_of_500_is_named_with_its_seat(server, client):
    def view(seat, turn):
        return nim_view(turn, error=int(seat == 1 and turn >= 37))

    start_nim(client)
    turns = range(1, 501)
    client.append("m", *[take_one(t, client_hash=view_hash(view((t - 1) % 2, t))) for t in turns])
    report(client, *[{"turn": t, "seat": t % 2, "hash": view_hash(view(t % 2, t))} for t in turns])
    server.restart()
    client, cli = Client(server.channel), Cli("--server", server.address)

    found, totals = cli.json("desync", "m", status=1)
    assert (found["turn"], found["seat"], found["last_agreed_turn"]) == (37, 1, 36)
    assert (found["expected_hash"], found["fields"]) == (view_hash(nim_view(37)), [])
    assert (totals["compared"], totals["differing"]) == (74, 1)

    report(client, {"turn": 37, "seat": 1, "view": json.dumps(view(1, 37))})
    found, _ = cli.json("desync", "m", status=1)
    assert found["fields"] == [{"path": "pile", "reported": "964", "expected": "963"}]
    assert cli.json("desync", "m", "--from", 400, status=1)[0]["turn"] == 400
    assert "500 reports" in cli("desync", "m", "--seat", 0).stdout


def test_the_guide_works_as_written(tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    follow_page("guides/desync.md", tmp_path)


def test_the_server_and_the_pages_recipe_give_the_test_vectors(client):
    assert len(VECTORS) == 7
    for number, (view, canonical, digest) in enumerate(VECTORS):
        assert hashlib.sha256(canonical.encode()).hexdigest() == digest
        if "4.5" not in view:
            assert view_hash(json.loads(view)) == digest
        match = f"vector-{number}"
        client.create(match)
        report(client, {"view": view}, match=match)
        assert stored(client, match) == [(0, 0, "", canonical)]
        assert client.FindDesync(match=match, viewer=AUDITOR).desyncs[0].reported_hash == digest


@pytest.mark.parametrize("game", ["chess", "constructs", "relics", "runes", "plunder"])
def test_a_client_that_hashes_its_own_view_agrees_to_the_last_turn(cli, client, game):
    add_example(client, "plunder")
    played = cli.json("simulate", game, "--matches", 1, "--max-turns", 60)[0]
    match = played["match"]
    reports = [
        {"turn": turn, "seat": seat, "hash": view_hash(seen_by(client, match, seat, turn=turn))}
        for turn in [0, played["turns"] // 2, played["turns"]]
        for seat in range(client.GetMatch(match=match, viewer=AUDITOR).match.seats)
    ]
    whole = client.GetState(match=match, turn=1, viewer=AUDITOR).state.json
    report(client, *reports, {"turn": 1, "referee": True, "view": whole}, match=match)
    assert cli.json("desync", match)[0]["compared"] == len(reports) + 1


def test_fields_are_named_by_path_whether_wrong_missing_or_extra(cli, client):
    add_example(client, "plunder")
    client.create("m", "plunder")
    view = seen_by(client, "m", 1)
    hand = view["players"][1]["hand"]
    first, last = hand[0], hand.pop()
    hand[0] = "é" * 200
    report(client, {"seat": 1, "view": json.dumps(view | {"a b": [1]})})
    assert [tuple(field.values()) for field in cli.json("desync", "m", status=1)[0]["fields"]] == [
        ('["a b"]', "[1]", ""),
        ("players[1].hand[0]", '"' + "é" * 127 + "...", f'"{first}"'),
        ("players[1].hand[4]", "", f'"{last}"'),
    ]

    extra = {f"x{number}": 0 for number in range(80)}
    report(client, {"view": json.dumps(seen_by(client, "m", 0) | extra)})
    desync = client.FindDesync(match="m", viewer=AUDITOR).desyncs[0]
    assert (len(desync.fields), desync.differing_fields) == (50, 80)


def test_a_wrong_hash_of_a_right_view_is_blamed_on_the_hashing(cli, client):
    start_nim(client)
    client.append("m", take_one(1, client_hash="abc", client_view=json.dumps(nim_view(1))))
    assert "how the hash is computed" in cli("desync", "m", status=1).stdout


def test_the_referee_relays_a_seats_hash_with_an_action_and_gives_its_own_with_an_ending(client):
    client.create("m", "log-only", seats=2)
    referee = {"sender": "SENDER_REFEREE", "client_hash": "ab"}
    end = {"number": 2, "end": {"reason": "END_REASON_DECLARED"}}
    client.append("m", act(1, 1, {}) | referee, end | referee)
    assert stored(client) == [(1, 1, "ab", ""), (1, "referee", "ab", "")]


def test_comparing_nothing_is_not_a_pass(cli, client):
    client.create("m")
    assert "not a pass" in cli("desync", "m", status=1).stderr


def test_a_report_changes_no_receipt_and_the_first_one_stands(cli, client):
    client.create("m")
    first = client.append("m", move(0, 1, "e4")).receipt
    assert client.append("m", move(0, 1, "e4") | {"client_hash": "AB"}).receipt == first
    assert client.append("m", move(0, 1, "e4") | {"client_hash": "cd"}).receipt == first
    assert report(client, {"turn": 1, "hash": "ab"}).duplicate
    assert not report(client, {"turn": 1, "view": "{ }"}).duplicate

    fresh = {"turn": 0, "hash": "ef"}
    for other in [{"hash": "cd"}, {"view": '{"a":1}'}]:
        refusal(
            "ALREADY_EXISTS",
            "MATCH_CONFLICT",
            lambda o=other: report(client, fresh, {"turn": 1} | o),
        )
    assert client.append("m", resign(0, 2) | {"client_hash": "cd"}).receipt.finished
    assert stored(client) == [(1, 0, "ab", "{}")]
    cli("verify", "m")


@pytest.mark.parametrize(
    ("bad", "reason", "cause"),
    [
        ({}, "INVALID_REQUEST", "needs a hash or a view"),
        ({"seat": 2, "hash": "a"}, "INVALID_REQUEST", "seat 2's report of turn 0: there is no"),
        ({"seat": 1, "referee": True, "hash": "a"}, "INVALID_REQUEST", "not both"),
        ({"turn": 1, "hash": "a"}, "PAST_THE_END", "only turn 0"),
        ({"hash": "a\nb"}, "INVALID_REQUEST", "printable"),
        ({"hash": "a" * 129}, "LIMIT_EXCEEDED", "128"),
        ({"view": "[]"}, "INVALID_REQUEST", "expected an object"),
        ({"view": '{"a":1,"a":2}'}, "INVALID_REQUEST", "twice"),
        ({"view": '{"a":"\\ud800"}'}, "INVALID_REQUEST", "not valid JSON"),
        ({"view": '{"a":' * 63 + "1" + "}" * 63}, "LIMIT_EXCEEDED", "nesting"),
        ({"view": "{}".ljust(2**20 + 1)}, "LIMIT_EXCEEDED", "1048576"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_report_is_refused_with_all_of_its_call(client, bad, reason, cause):
    codes = {"PAST_THE_END": "OUT_OF_RANGE", "LIMIT_EXCEEDED": "RESOURCE_EXHAUSTED"}
    client.create("m")
    code = codes.get(reason, "INVALID_ARGUMENT")
    assert cause in refusal(code, reason, lambda: report(client, {"hash": "a"}, bad)).message
    assert stored(client) == []


def test_past_its_share_a_seat_keeps_its_moves_and_hashes_but_no_more_views(client):
    client.create("m", "log-only", seats=64)  # So a share is just under 1 MiB.
    view = {"map": "x" * 600_000}
    text = json.dumps(view, separators=(",", ":"))
    for number in [1, 2]:
        client.append("m", act(0, number, {}) | {"client_view": text})
    refusal("RESOURCE_EXHAUSTED", "LIMIT_EXCEEDED", lambda: report(client, {"view": text}))
    report(client, {"seat": 1, "turn": 2, "view": text})
    assert stored(client) == [(1, 0, "", text), (2, 0, view_hash(view), ""), (2, 1, "", text)]


def test_a_player_cannot_test_a_guess_at_a_secret(client):
    add_example(client, "plunder")
    client.create("m", "plunder", reveal=True)
    secret = view_hash(seen_by(client, "m", 1))
    report(client, {"seat": 1, "hash": secret}, {"referee": True, "hash": "whole"})
    report(client, {"seat": 0, "hash": secret})

    (desync,) = client.FindDesync(match="m", viewer={"seat": 0}).desyncs
    assert (desync.seat, desync.expected_hash) == (0, view_hash(seen_by(client, "m", 0)))
    assert stored(client, viewer={"seat": 0}) == [(0, 0, secret, "")]
    assert stored(client, viewer={"spectator": {}}) == []

    client.create("opaque", "log-only", seats=2)
    for match, viewer in [("m", {"spectator": {}}), ("opaque", {"seat": 0})]:
        ask = {"match": match, "viewer": viewer}
        refusal("PERMISSION_DENIED", "NOT_ALLOWED", lambda ask=ask: client.FindDesync(**ask))
    client.EndMatch(match="m", end={"reason": "END_REASON_ABANDONED"})
    assert len(stored(client, viewer={"spectator": {}})) == 3


@pytest.mark.parametrize(
    ("by_seat", "referees", "verdict"),
    [
        ("aa", "", []),
        ("ab", "", [(0, "UNDECIDED", [1]), (1, "UNDECIDED", [0])]),
        ("ab", "b", [(0, "REFEREE", [])]),
        ("aba", "", [(1, "MAJORITY", [0, 2])]),
        ("aab", "b", [(0, "REFEREE", []), (1, "REFEREE", [])]),
        ("abc", "", [(0, "UNDECIDED", [1]), (1, "UNDECIDED", [0]), (2, "UNDECIDED", [0])]),
    ],
)
def test_log_only_seats_are_compared_with_each_other(cli, by_seat, referees, verdict):
    lines = [{"game": "log-only", "match": "m", "seats": len(by_seat)}]
    lines += [{"action": {}}] * 2
    lines += [{"seat": s, "report": {"view": {"hp": hp}}} for s, hp in enumerate(by_seat)]
    lines += [{"sender": "REFEREE", "report": {"view": {"hp": hp}}} for hp in referees]
    cli.store(lines)

    *found, totals = cli.json("desync", "m", status=int(bool(verdict)))
    assert [
        (d["seat"], d["basis"].removeprefix("BASIS_"), d["other_seats"]) for d in found
    ] == verdict
    assert totals["compared"] == len(by_seat + referees)
    for desync in found:
        (field,) = desync["fields"]
        assert (desync["turn"], field["reported"]) == (2, f'"{by_seat[desync["seat"]]}"')
    told = cli("desync", "m", status=int(bool(verdict))).stdout
    assert ("nothing shows which" in told) == ("UNDECIDED" in str(verdict))


def test_a_long_search_goes_on_from_call_to_call(cli, client):
    client.create("m", "log-only", seats=64)
    client.append("m", *[act(0, number, {}) for number in range(1, 321)])
    agreed = [
        {"turn": turn, "seat": seat, "hash": "a"} for turn in range(320) for seat in range(64)
    ]
    report(client, *agreed[:10_000])  # One request would not hold them all.
    report(
        client,
        *agreed[10_000:],
        {"turn": 320, "hash": "b"},
        {"turn": 320, "referee": True, "hash": "a"},
    )
    assert client.FindDesync(match="m", viewer=AUDITOR).HasField("next_turn")
    found, totals = cli.json("desync", "m", status=1)
    assert (found["turn"], totals["compared"]) == (320, len(agreed) + 2)


def test_reports_travel_in_match_files(cli, client, tmp_path):
    opening, white, black = chess("m", ["e4", "e5"])
    big = {"map": "x" * 900_000}
    lines = [
        opening,
        {"seat": 1, "report": {"hash": "start", "view": big}},
        white | {"client_hash": 12345678901234567890, "client_view": {"b": 0.5, "a": 2**53 + 1}},
        black | {"client_view": big},
        {"sender": "REFEREE", "report": {"turn": 1, "view": big}},
    ]
    cli.store([opening, white, black], DUEL)
    assert [cli.store(lines)[0]["duplicate"] for _ in range(2)] == [False, True]
    text = json.dumps(big, separators=(",", ":"))
    assert stored(client) == [
        (0, 1, "start", text),
        (1, 0, "12345678901234567890", '{"a":9007199254740993,"b":0.5}'),
        (1, "referee", "", text),
        (2, 1, "", text),
    ]

    exported = cli("export", "--all").stdout
    assert json.loads(exported.splitlines()[2])["client_hash"] == "12345678901234567890"
    other = Cli("--data", tmp_path / "other")
    other("import", "-", input=exported)
    assert other("export", "--all").stdout == exported


def test_a_bad_report_in_a_file_refuses_its_match_and_names_the_place(cli):
    for line, cause in [
        ({"action": {"move": "e4"}, "client_hash": "a b"}, "line 2"),
        ({"action": {"move": "e4"}, "client_view": "{}"}, "line 2: client_view must be"),
        ({"report": {"hsah": "a"}}, 'line 2: unknown field "hsah"'),
        ({"report": {"turn": 9, "hash": "a"}}, "seat 0's report of turn 9"),
    ]:
        assert cause in cli.store([*chess("m", []), line], status=1)[0]["error"]
    assert cli.json("matches") == []


def test_it_says_how_much_it_compared(cli):
    moves = [{"seat": n % 2, "action": {"data": 1}, "client_hash": f"h{n}"} for n in range(10)]
    moves.insert(1, {"seat": 1, "report": {"hash": "h0"}})
    cli.store([{"game": "log-only", "match": "m", "seats": 2}, *moves])
    (totals,) = cli.json("desync", "m", status=1)
    assert (totals["compared"], totals["uncompared"], totals["last_compared_turn"]) == (2, 9, 1)
    assert cli("desync", "m", status=1).stdout == (
        "Only partly checked: 2 reports compared with each other, at 1 of 10 turns.\n"
        "Nothing is known of the turns after turn 1.\n"
        "Not compared: 9 reports at a turn that no one else reported.\n"
    )
    (totals,) = cli.json("desync", "m", "--from", 2, status=1)
    assert (totals["compared"], totals["uncompared"], totals["last_compared_turn"]) == (0, 9, None)
