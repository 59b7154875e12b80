"""Lua rulesets, from `rules add` to `verify`."""

import functools
import hashlib
import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from cli import Cli, run
from client import AUDITOR, act, move, payload, refusal
from harness import ROOT
from pages import follow_page

EXAMPLES = ROOT / "examples/lua"
NIM = (EXAMPLES / "nim.lua").read_text()
MISERE = NIM.replace("winners = { seat }", "winners = { 1 - seat }")
PLUNDER = (EXAMPLES / "plunder.lua").read_text()


def version_of(source):
    return hashlib.sha256(source.encode()).hexdigest() + "-2"


def add(cli, source, *options):
    (line,) = cli.json("rules", "add", "-", *options, input=source)
    return line


def last_stone(match, **header):
    """A match of nim in which seat 0 takes the only stone."""
    return [
        {"game": "nim", "match": match, "setup": {"pile": 1}, **header},
        {"action": {"take": 1}},
    ]


def winners(cli, *matches):
    return [line["outcome"]["winners"] for line in cli.store(*matches)]


def with_apply(body):
    """A one-seat script with `body` on line 5. It runs if the action has `go`."""
    return f"""local calls = 0
return {{ name = "trial", seats = 1, legal_actions = function() return {{ {{ go = true }} }} end,
  init = function() return {{ turns = 0 }} end,
  apply = function(state, seat, action, ctx) if action.go then
    {body}
  end state.turns = state.turns + 1 end }}
"""


@pytest.fixture
def cli(server):
    return Cli("--server", server.address)


def test_old_matches_verify_unchanged_after_a_new_version_and_a_restart(server, cli):
    added = add(cli, NIM)
    assert (added["name"], added["version"], added["sandbox"]) == ("nim", version_of(NIM), 2)
    cli("simulate", "nim", "--matches", 5)
    cli.store(last_stone("open")[:1])
    before = cli("export", "--all").stdout
    add(cli, MISERE)
    server.restart()

    def check(reader):
        assert reader("export", "--all").stdout == before
        (verdict,) = reader.json("verify", "--all")
        assert (verdict["matches"], verdict["failed"]) == (6, 0)

    check(Cli("--server", server.address))
    server.stop()
    fresh = Cli("--data", server.data)
    check(fresh)
    assert winners(fresh, last_stone("open"), last_stone("new", version="newest")) == [[0], [1]]


def test_a_match_file_can_pin_an_old_version(cli):
    add(cli, NIM)
    add(cli, MISERE)
    assert winners(
        cli, last_stone("a", version=version_of(NIM)), last_stone("b", version="newest")
    ) == [[0], [1]]

    add(cli, PLUNDER)
    for version in ["0" * 64, version_of(PLUNDER)]:
        (line,) = cli.store(last_stone("c", version=version), status=1)
        assert "nim has no version" in line["error"]


def test_adding_a_script_again_only_makes_it_the_newest(cli):
    def versions():
        return [line["version"] for line in cli.json("rules", "list") if line["name"] == "nim"]

    assert [add(cli, source)["duplicate"] for source in [NIM, NIM, MISERE]] == [False, True, False]
    assert versions() == [version_of(NIM), version_of(MISERE)]

    assert add(cli, NIM)["previous_version"] == version_of(MISERE)
    assert versions() == [version_of(MISERE), version_of(NIM)]
    assert winners(cli, last_stone("m", version="newest")) == [[0]]


def test_adds_that_race_are_all_kept_byte_for_byte(client):
    sources = [f"\ufeff{NIM}-- {number}\r\n" for number in range(12)]
    with ThreadPoolExecutor(len(sources)) as pool:
        list(pool.map(lambda source: client.AddRuleset(source=source.encode()), sources))
    for source in sources:
        assert client.GetScript(game="nim", version=version_of(source)).source == source.encode()


def test_a_refused_script_stores_nothing(client):
    def refused(source, code, reason):
        return refusal(code, reason, lambda: client.AddRuleset(source=source.encode())).message

    before = client.ListRulesets()
    assert "built-in" in refused(
        NIM.replace('"nim"', '"chess"'), "INVALID_ARGUMENT", "INVALID_REQUEST"
    )
    assert "1048576" in refused(NIM.ljust(2**20 + 1), "RESOURCE_EXHAUSTED", "LIMIT_EXCEEDED")
    for source in ["\n\nreturn {{;", "\n\nwhile true do end"]:
        assert names_line(refused(source, "FAILED_PRECONDITION", "SCRIPT_FAULT"), 3)
    assert client.ListRulesets() == before
    assert client.AddRuleset(source=NIM.ljust(2**20).encode()).ruleset.name == "nim"


def test_only_a_good_script_makes_a_store(tmp_path):
    cli = Cli("--data", tmp_path / "store")
    cli("rules", "add", "-", input="return 7", status=1)
    cli("rules", "add", tmp_path / "missing.lua", status=2)
    cli("simulate", "nim", status=1)
    cli("rules", "list")
    assert not (tmp_path / "store").exists()


@pytest.mark.parametrize("name", ["nim", "plunder"])
def test_an_example_passes_the_check_and_simulates(name, tmp_path):
    script = EXAMPLES / f"{name}.lua"
    swap = tmp_path / "swap.json"
    swap.write_text(json.dumps({"max_take": 5} if name == "nim" else {"sides": 4, "hand": 1}))
    line = json.loads(
        run("rules", "check", script, "--swap", swap, "--matches", 3, "--json").stdout
    )
    assert (line["name"], line["version"]) == (name, version_of(script.read_text()))
    assert (line["passed"], line["unfinished"]) == (True, 0)

    cli = Cli("--data", tmp_path / "store")
    cli("rules", "add", script)
    cli("simulate", name, "--matches", 20)
    assert [match["finished"] for match in cli.json("matches", "--game", name)] == [True] * 20
    assert cli.json("verify", "--all")[-1]["failed"] == 0


@pytest.mark.parametrize("name", ["calls", "a_global"])
def test_the_check_finds_state_kept_outside_state(name):
    run("rules", "check", "-", "--max-turns", 5, input=with_apply("state.calls = calls"))
    done = run("rules", "check", "-", "--json", input=with_apply(f"{name} = 1"), status=1)
    assert name in json.loads(done.stdout)["error"]


def test_a_script_that_fails_the_check_goes_live_only_on_request(cli, client):
    slip = with_apply("pot = 1")
    said = cli("rules", "add", "-", input=slip, status=1).stderr
    assert ("the global pot" in said, "--no-check" in said) == (True, True)
    error = refusal(
        "FAILED_PRECONDITION", "SCRIPT_FAULT", lambda: client.AddRuleset(source=slip.encode())
    )
    assert "the global pot" in error.message
    assert "trial" not in cli("rules", "list").stdout

    assert add(cli, slip, "--no-check")["version"] == version_of(slip)
    assert client.AddRuleset(source=slip.encode()).duplicate


def one_turn(init="", fields="", apply="ctx.finish()"):
    return f"""return {{ name = "trial", legal_actions = function() return {{ {{}} }} end,
  init = function(_, ctx) {init} return {{}} end, {fields}
  apply = function(state, _, _, ctx) {apply} end }}"""


@pytest.mark.parametrize("command", ["check", "add"])
def test_the_check_tries_every_number_of_seats(cli, command):
    crowded = one_turn("assert(ctx.seats ~= 40)", "seats = { min = 2, max = 64 },")
    assert "with 40 seats: " in cli("rules", command, "-", input=crowded, status=1).stderr
    cli("rules", command, "-", "--seats", 3, input=crowded)


def test_a_game_for_up_to_64_is_added_within_the_limit_and_simulates_any_number(cli):
    source = one_turn(fields="seats = { min = 2, max = 64 },")
    # One turn for each number of seats, and six more for the fewest.
    assert "The check played 69 turns.\n" in cli("rules", "add", "-", input=source).stderr
    cli("simulate", "trial", "--seats", 5, "--matches", 1)
    assert [match["seats"] for match in cli.json("matches")] == [5]
    assert "2 to 64, not 1" in cli("simulate", "trial", "--seats", 1, status=1).stderr


def test_the_check_refuses_a_misspelt_hook_and_tells_of_a_game_that_never_ends():
    said = run("rules", "check", "-", input=one_turn(fields="veiw = type,"), status=1).stderr
    assert "`veiw`: did you mean `view`?" in said
    done = run("rules", "check", "-", "--max-turns", 9, "--json", input=one_turn(apply=""))
    assert "6 of 6 matches never ended within 9 turns" in done.stderr
    assert json.loads(done.stdout)["unfinished"] == 6
    assert run("rules", "check", "-", input=one_turn()).stderr == ""


def test_what_a_script_prints_reaches_its_author_and_no_player(cli, client, tmp_path):
    talks = one_turn("print('dealt', 7)")
    assert run("rules", "check", "-", input=talks).stderr == "printed: dealt 7\n"
    assert (
        "dealt"
        not in cli("rules", "add", "-", input=talks).stderr + cli("simulate", "trial").stderr
    )

    fails = one_turn("print('dealt', 7)", apply="print('a secret') error('no')")
    added = cli("rules", "add", "-", input=fails, status=1).stderr
    add(cli, fails, "--no-check")
    for said in [added, cli("simulate", "trial", status=1).stderr]:
        assert "printed before the fault: a secret\n" in said
        assert "dealt" not in said

    client.create("m", "trial")
    error = refusal(
        "FAILED_PRECONDITION", "SCRIPT_FAULT", lambda: client.append("m", act(0, 1, {}))
    )
    assert "secret" not in str(error)

    local = Cli("--data", tmp_path / "local")
    add(local, fails, "--no-check")
    done = local("import", "-", "--json", input='{"game":"trial"}\n{"action":{}}\n', status=1)
    assert ("a secret" in done.stderr, "a secret" in done.stdout) == (True, False)


def test_a_view_is_no_desync_for_what_lua_cannot_tell_apart(cli):
    add(cli, one_turn(fields="view = function() return { owners = {}, n = 1 } end,"))
    views = {"same": {"owners": {}, "n": 1, "gone": None}, "other": {"owners": {}, "n": 2}}
    for match, view in views.items():
        cli.store([{"game": "trial", "match": match}, {"action": {}, "client_view": view}])
    assert cli.json("desync", "same")[-1]["compared"] == 1
    assert [field["path"] for field in cli.json("desync", "other", status=1)[0]["fields"]] == ["n"]


def test_adding_a_script_cuts_a_long_check_short_and_says_so(cli):
    wide = """return { name = "wide", seats = 8, init = function() return {} end,
      apply = function() end, legal_actions = function()
        local squares = {}
        for i = 1, 14400 do squares[i] = { square = i } end
        return squares
      end }"""
    said = cli("rules", "add", "-", input=wide).stderr
    assert re.search(r"played \d+ turns?, and stopped at its limit of 3 s", said)
    assert "wide" in cli("rules", "list").stdout


def rarely(body, legal_actions=""):
    """A script whose `apply`, on line 4, runs `body` for an action that no bot takes."""
    return f"""local calls, cards = 0, {{}}
local function define(name) cards[name] = {{ cost = 1.5 }} end
define("ace") return {{ name = "trial", init = function() return {{}} end, {legal_actions}
  apply = function(state, seat, action) if action.rare then {body} end end }}
"""


PLAYABLE = "legal_actions = function() return { {} } end,"


@pytest.mark.parametrize(
    ("body", "name"),
    [
        ("pot = state.pot + 1", "the global pot"),
        ("calls = calls + 1", "the local calls"),
        ("local card = cards[action.card] card.cost = 0", "the local cards"),
        ("table.insert(cards, action)", "the local cards"),
        ("rawset(cards, 1, action)", "the local cards"),
        ("for _, card in pairs(cards) do card.cost = 0 end", "the local cards"),
        ("for _, c in ipairs(cards) do if c.id == seat then c.used = 1 end end", "the local cards"),
        ("pcall(function() cards.last = seat end)", "the local cards.last"),
    ],
)
def test_state_outside_state_is_found_where_play_does_not_reach(cli, client, body, name):
    for slip in (rarely(body), rarely(body, PLAYABLE)):
        said = cli("rules", "add", "-", "--max-turns", 2, input=slip, status=1).stderr
        assert f"line 4 changes {name}," in said
        call = functools.partial(client.AddRuleset, source=slip.encode())
        refusal("FAILED_PRECONDITION", "SCRIPT_FAULT", call)


def test_a_playable_script_may_keep_a_helper_that_ran_while_loading(cli):
    source = rarely("state.cost = cards.ace.cost", PLAYABLE).replace("local function", "function")
    assert add(cli, source, "--max-turns", 2)["name"] == "trial"


def test_a_correct_script_needs_no_legal_actions(cli):
    body = """local sum = 0
      local function count(card) sum = sum + card.cost end
      for name, card in pairs(cards) do count(card) state[name] = { card.cost } end
      table.insert(state.ace, cards.ace.cost)"""
    assert add(cli, rarely(body))["name"] == "trial"


def players_of(client, match):
    state = json.loads(client.GetState(match=match, viewer=AUDITOR).state.json)
    return [state["players"][seat] for seat in "0123"]


def test_hands_and_stakes_stay_hidden_also_in_descriptions(cli, client):
    add(cli, PLUNDER)
    client.create("m", "plunder")
    hands = [player["hand"] for player in players_of(client, "m")]
    card = hands[0][0]
    client.append("m", act(0, 1, {"play": card, "stake": 0.75}))

    def seen(*viewer):
        text = "".join(cli(read, "m", "--json", *viewer).stdout for read in ["state", "replay"])
        return set(re.findall(r"(?:gold|rum|silk|tea) \d|0\.75", text))

    assert seen("--spectator") == {card}
    assert seen("--seat", 1) == {card, *hands[1]}
    assert seen("--seat", 0) == {"0.75", *hands[0]}
    told = [client.events("m", viewer={"seat": seat})[0].description for seat in [0, 1]]
    assert told == [f"plays {card}, staking 0.75", f"plays {card}"]


def test_the_others_play_on_after_an_undo_a_resignation_and_a_timeout(cli, client):
    add(cli, PLUNDER)
    opening = {"game": "plunder", "match": "m", "seed": "s", "profile": {"hand": 1, "seconds": 5}}
    cli.store([opening | {"match": "deal"}])
    players = players_of(client, "deal")

    def at(second, seat, **event):
        play = {"action": {"play": players[seat]["hand"][0]}}
        return {"at": f"2026-03-01T10:00:0{second}Z", "seat": seat, **(event or play)}

    undo, resign = {"action": {"undo": True}}, {"end": {"reason": "RESIGNED"}}
    # Seat 2 has the turn from second 3, and lets its five seconds pass.
    events = [at(0, 0), at(1, 0, **undo), at(2, 0), at(3, 1, **resign), at(9, 3)]
    (stored,) = cli.store([opening, *events])
    first, resigned, late, last = stored["outcome"]["ranks"]
    assert (resigned, late, {first, last}, stored["turns"]) == (4, 3, {1, 2}, 6)
    effects = [effect for event in client.events("m", viewer=AUDITOR) for effect in event.effects]
    assert [effect.source for effect in effects if effect.kind == "left"] == ["resigned", "timeout"]
    assert [effect.retracts for effect in effects if effect.kind == "retracted"] == [1]
    cli("verify", "m")


def test_a_scripts_relics_reach_its_catalogue_and_telemetry(cli):
    add(cli, PLUNDER)
    assert "counts 1.5 times" in cli("rules", "catalogue", "plunder").stdout
    cli("simulate", "plunder", "--matches", 20)
    effects = cli.json("effects", "--game", "plunder", "--kind", "relic_effect")
    assert {effect["source"] for effect in effects} >= {"compass", "parrot"}
    assert {effect["value"] for effect in effects if effect["source"] == "compass"} == {1, 2}


def test_a_swap_applies_after_the_next_action(cli, client):
    add(cli, NIM)
    client.create("m", "nim", setup=payload({"pile": 20}))

    def propose(max_take):
        client.append("m", {"number": 1, "propose": {"profile": payload({"max_take": max_take})}})

    refusal("INVALID_ARGUMENT", "INVALID_PROFILE", lambda: propose(0))
    propose(9)
    client.append("m", {"seat": 1, "number": 1, "approve": {"proposal": 1}})
    refusal(
        "FAILED_PRECONDITION", "ILLEGAL_EVENT", lambda: client.append("m", act(0, 2, {"take": 9}))
    )
    client.append("m", act(0, 2, {"take": 3}), act(1, 2, {"take": 9}))
    assert json.loads(client.GetState(match="m").state.json)["pile"] == 8
    cli("verify", "m")


def names_line(message, line):
    return re.search(rf"(line |:){line}\b", message)


# Each with the line to blame. A cycle is found once `apply`, which begins on line 4, has returned.
FAULTS = {
    "endless loop": ("while true do end", 5),
    "endless loop in pcall": ("while true do pcall(function() while true do end end) end", 5),
    "memory hog": ("local s, t = ('x'):rep(99999), {} while true do t[#t + 1] = s .. #t end", 5),
    "slow pattern": ("string.find(('a'):rep(5000), ('a*'):rep(20) .. 'b')", 5),
    "deep recursion": ("local function f() return 1 + f() end f()", 5),
    "cyclic state": ("state.next = state", 4),
}


@pytest.mark.parametrize(("body", "line"), FAULTS.values(), ids=FAULTS)
def test_a_faulty_script_fails_one_call_while_other_matches_play_on(cli, client, body, line):
    add(cli, with_apply(body), "--no-check")
    client.create("bad", "trial")
    client.create("sibling", "trial")
    client.create("chess")
    with ThreadPoolExecutor(1) as pool:
        bad = pool.submit(client.append, "bad", act(0, 1, {"go": True}))
        client.append("chess", move(0, 1, "e4"))
        client.append("sibling", act(0, 1, {}))
        error = refusal("FAILED_PRECONDITION", "SCRIPT_FAULT", bad.result)
    assert names_line(error.message, line), error.message

    client.append("bad", act(0, 1, {}))
    assert json.loads(client.GetState(match="bad", viewer=AUDITOR).state.json) == {"turns": 1}
    assert cli.json("verify", "--all")[-1]["events"] == 3


def test_the_tutorial_prints_what_the_page_shows(tmp_path):
    follow_page("guides/lua-tutorial.md", tmp_path)
