"""An import stores what the file means, or refuses and says why."""

import json
from datetime import UTC, datetime, timedelta

import pytest
from cli import FOOLS_MATE, Cli, chess, run
from harness import ROOT

NIM = (ROOT / "examples/lua/nim.lua").read_text()


@pytest.fixture
def cli(server):
    return Cli("--server", server.address)


@pytest.fixture
def elsewhere(tmp_path):
    return Cli("--data", tmp_path / "elsewhere")


def test_names_are_never_guessed_at(cli, tmp_path):
    path = tmp_path / "club.pgn"
    path.write_text('[Event "T"]\n[White "Петров"]\n\n1. e4 1-0\n', encoding="cp1251")
    [refused] = cli.json("import", path, status=1)
    assert "line 2" in refused["error"]
    assert "--encoding" in refused["error"]
    assert "no encoding" in cli("import", path, "--encoding", "runic", status=2).stderr

    cli("import", path, "--encoding", "windows-1251")
    assert cli.json("matches")[0]["players"][0] == "Петров"


@pytest.mark.parametrize(
    "game", ['[White "{}"]\n\n1. e4 1-0\n\n', '{{"game":"chess","players":["{}",""]}}\n']
)
def test_a_file_of_two_encodings_stores_each_match_once_and_whole(cli, tmp_path, game):
    path = tmp_path / "joined"
    path.write_bytes(game.format("José").encode() + game.format("Réti").encode("cp1252"))
    cli("import", path, status=1)
    lines = cli.json("import", path, "--encoding", "windows-1252")
    assert [line["duplicate"] for line in lines] == [True, False]
    cli("import", "-", "--encoding", "utf8", input=game.format("José"))
    assert [match["players"][0] for match in cli.json("matches")] == ["José", "Réti"]


def test_a_game_that_is_valid_in_two_encodings_is_refused(cli, tmp_path):
    assert "毛茅".encode("gbk").decode() == "ëé"
    games = '[White "毛茅"] 1. e4 1-0\n\n[White "毛茅"]\n[Black "丁立人"] 1. e4 1-0\n'
    path = tmp_path / "club.pgn"
    path.write_text(games, encoding="gbk")
    refused, _ = cli.json("import", path, "--encoding", "GBK", status=1)
    assert 'line 1: the same bytes are "毛茅" in GBK and "ëé" in UTF-8' in refused["error"]
    assert [match["players"] for match in cli.json("matches")] == [["毛茅", "丁立人"]]


def test_one_bad_byte_garbles_nothing_beside_it(cli, tmp_path):
    path = tmp_path / "input"
    path.write_bytes('[White "José"] 1. e4 {'.encode() + b"\xe9} 1-0\n")
    cli("import", path)
    path.write_bytes('{"game":"chess","players":["José","'.encode() + b'\xe9"]}\n')
    assert "--encoding" in cli.json("import", path, status=1)[0]["error"]
    assert [match["players"] for match in cli.json("matches")] == [["José", ""]]


def test_a_script_in_utf16_is_the_same_version(tmp_path):
    def version(encoding):
        (tmp_path / "nim.lua").write_text(NIM, encoding=encoding)
        line = run("rules", "check", tmp_path / "nim.lua", "--matches", 1, "--json").stdout
        return json.loads(line)["version"]

    assert version("utf-16") == version("utf-8")


def test_a_script_may_have_stray_bytes_in_a_comment_but_not_in_a_string(cli, tmp_path):
    path = tmp_path / "nim.lua"
    path.write_text(f'-- café\nlocal word = "né"\n{NIM}', encoding="cp1252")
    assert "line 2 has a string that is not UTF-8" in cli("rules", "add", path, status=1).stderr
    path.write_text(f"-- café\n{NIM}", encoding="cp1252")
    cli("rules", "add", path)


def test_a_byte_that_the_named_encoding_lacks_is_shown_as_it_is(cli, tmp_path):
    path = tmp_path / "club.pgn"
    path.write_bytes(b'[White "\x81\xe9"]\n\n1. e4 *\n')
    [refused] = cli.json("import", path, "--encoding", "windows-1252", status=1)
    assert '"<0x81>é" is not valid windows-1252' in refused["error"]
    assert "--encoding" not in refused["error"]


def test_a_clock_is_read_as_the_time_control_shows(cli):
    def clock(tags):
        [stored] = cli.json("import", "-", input=tags + "\n1. e4 {[%clk 1:30]} *\n")
        return cli.json("replay", stored["match"])[-1]["action"].get("clock_ms")

    assert clock('[TimeControl "5400+30"]') == 5_400_000
    assert clock('[TimeControl "90"]') == 90_000
    assert clock('[Event "?"]') is None


def test_a_double_forfeit_is_neither_castling_nor_a_draw(cli, elsewhere):
    game = '[Result "0-0"]\n\n1. e4 e5 2. Nf3 Nc6 3. Bc4 Bc5 0-0\n'
    [stored] = cli.json("import", "-", input=game)
    assert (stored["turns"], stored["outcome"]["winners"]) == (6, [])
    assert "no winner (abandoned)" in cli("matches").stdout
    export = cli("export", stored["match"], "--format", "pgn").stdout
    assert ('[Result "*"]' in export, "1/2" in export) == (True, False)
    assert elsewhere.json("import", "-", input=export)[0]["outcome"] == stored["outcome"]


@pytest.mark.parametrize(
    ("tag", "moves", "winners"),
    [("+/-", "+/-", [0]), ("-/+", "1. e4 -/+", [1]), ("+:-", "1-0", [0]), ("-:-", "*", [])],
)
def test_a_forfeit_ends_the_game(cli, tag, moves, winners):
    [stored] = cli.json("import", "-", input=f'[Result "{tag}"]\n\n{moves}\n')
    outcome = stored["outcome"]
    assert (outcome["reason"], outcome["winners"]) == ("END_REASON_ABANDONED", winners)


@pytest.mark.parametrize(
    ("game", "cause"),
    [
        ('[Result "1-0"]\n[PlyCount "40"]\n\n1. e4 e5 2. Nf3 Nc6', "cut short"),
        ('[Result "1-0"]\n\n1. e4 e5 2. Nf3 Nc6\n', "the file ends before its result, 1-0"),
        ('[Result "1-0"]\n\n1. e4 e5 0-1', "the Result tag says 1-0"),
        ('[Result "+/-"]\n\n-/+', "the Result tag says +/-"),
        ('[Result "2-0"]\n\n1. e4', '"2-0" is not a result'),
    ],
)
def test_a_game_whose_end_is_in_doubt_is_refused(cli, game, cause):
    assert cause in cli.json("import", "-", input=game, status=1)[0]["error"]


ENDINGS = [
    ({"seat": 1, "end": {"reason": "TIMEOUT"}}, [0]),
    ({"seat": 0, "end": {"reason": "ABANDONED"}}, [1]),
    ({"end": {"reason": "TIMEOUT"}}, []),
    ({"seat": 1, "end": {"reason": "TIMEOUT", "winners": []}}, []),
    ({"seat": 1, "end": {"reason": "TIMEOUT", "winners": [1]}}, [1]),
    ({"seat": 1, "sender": "SERVER", "end": {"reason": "TIMEOUT"}}, [0]),
    ({"seat": 0, "sender": "SERVER", "end": {"reason": "ABANDONED", "winners": []}}, []),
]


def test_the_seat_that_an_ending_names_loses_here_and_after_an_export(cli, elsewhere):
    stored = cli.store(*([*chess(f"m{i}", ["e4"]), end] for i, (end, _) in enumerate(ENDINGS)))
    assert [row["outcome"]["winners"] for row in stored] == [winners for _, winners in ENDINGS]
    export = cli("export", "--all").stdout
    assert elsewhere.json("import", "-", input=export) == stored
    assert all(row["duplicate"] for row in cli.json("import", "-", input=export))


@pytest.mark.parametrize(("named", "winners"), [({"seat": 0}, [1]), ({"seat": 1}, [0]), ({}, [])])
def test_the_seat_that_a_live_timeout_names_loses(client, named, winners):
    client.create("m")
    end = {"sender": "SENDER_REFEREE", "number": 1, "end": {"reason": "END_REASON_TIMEOUT"}}
    client.append("m", end | named)
    assert client.append("m", end | named).duplicate
    assert client.GetMatch(match="m").match.outcome.winners == winners


def test_a_last_offer_of_a_draw_stays_an_offer_until_it_is_matched(cli):
    def offer(seat):
        return {"seat": seat, "end": {"reason": "AGREED"}}

    game, reply = chess("m", ["e4"]), {"seat": 1, "action": {"move": "e5"}}
    assert "outcome" not in cli.store([*game, offer(0)])[0]
    assert "outcome" not in cli.store([*game, offer(0), reply, offer(1)])[0]
    [drawn] = cli.store([*game, offer(0), reply, offer(1), offer(0)])
    assert drawn["outcome"]["reason"] == "END_REASON_AGREED"


def test_a_time_in_the_future_is_refused_but_a_fast_clock_is_not(cli):
    def played(at):
        return [*chess("m", []), {"action": {"move": "e4"}, "at": at}]

    [refused] = cli.store(played("2999-01-01T00:00:00Z"), status=1)
    assert "line 2: at: 2999-01-01T00:00:00Z lies in the future" in refused["error"]
    cli.store(played((datetime.now(UTC) + timedelta(minutes=5)).isoformat()))


COIN = """return { name = "coin", seats = 1,
  init = function(setup, ctx) return { side = setup.early and ctx.random("coin", 2) } end,
  apply = function(state, seat, action, ctx)
    if action.toss then state.side = ctx.random("coin", 2) end
  end }"""


def test_actions_need_the_seed_once_the_rules_draw(cli):
    cli("rules", "add", "-", input=COIN)
    coin, wait, toss = {"game": "coin"}, {"action": {}}, {"action": {"toss": True}}
    early = coin | {"setup": {"early": True}}
    for refused in cli.store([coin, wait, toss], [early, wait], status=1):
        assert "give the seed" in refused["error"]
    cli.store([coin, wait], [early], [coin | {"seed": "s"}, toss])

    cli.store([coin | {"match": "m"}, wait])
    assert "give the seed" in cli.store([coin | {"match": "m"}, wait, toss], status=1)[0]["error"]


def test_a_new_match_needs_its_version_once_there_are_several(cli):
    [old] = cli.json("rules", "add", "-", input=COIN)
    before, after = ({"game": "coin", "players": [name]} for name in ("ann", "bo"))
    cli.store([before])
    [new] = cli.json("rules", "add", "-", input=COIN + " -- patched")

    assert '"newest"' in cli.store([after], status=1)[0]["error"]
    again = cli.store([before], [before | {"version": "newest"}])
    assert [row["duplicate"] for row in again] == [True, True]
    cli.store([after | {"version": "newest"}], [after | {"version": old["version"]}])
    versions = [match["version"] for match in cli.json("matches")]
    assert versions == [old["version"], new["version"], old["version"]]


def void(cli, match):
    cli("dispute", "open", match, "T-1")
    cli("dispute", "resolve", match, "T-1", "--verdict", "upheld", "--void")


def marks(cli):
    rows = cli.json("matches")
    return [(row["origin"], row["voided"], row.get("parent", {}).get("match")) for row in rows]


@pytest.mark.parametrize("form", ["jsonl", "pgn"])
def test_voided_matches_forks_and_bots_keep_their_marks(cli, client, elsewhere, form):
    cli.store(chess("real", FOOLS_MATE), chess("cheated", FOOLS_MATE, players=["ann", "bo"]))
    void(cli, "cheated")
    client.ForkMatch(match="real", turn=2, fork="fork")
    cli("end", "fork")
    cli("simulate", "chess", "--matches", 1, "--max-turns", 2)

    export = cli("export", "--all", "--format", form).stdout
    elsewhere("import", "-", input=export)
    assert marks(elsewhere) == marks(cli)
    assert all(row["duplicate"] for row in elsewhere.json("import", "-", input=export))
    assert elsewhere("export", "--all", "--format", form).stdout == export
    assert elsewhere.json("verify", "--all")[-1]["voided"] == 1
    assert len(elsewhere.json("matches", "--not-voided", "--origin", "imported")) == 1


def test_a_later_import_brings_a_verdict_but_never_to_a_live_match(cli, client, elsewhere):
    client.create("m")
    cli("end", "m")
    opening, end = map(json.loads, cli("export", "m").stdout.splitlines())
    voided = [opening | {"voided": True}, end]
    assert "is live" in cli.store(voided, status=1)[0]["error"]

    elsewhere.store([opening, end])
    assert not elsewhere.store(voided)[0]["duplicate"]
    assert marks(elsewhere) == [("ORIGIN_IMPORTED", True, None)]
    bots = [opening | {"simulated": True}, end]
    assert "not as simulated" in elsewhere.store(bots, status=1)[0]["error"]
    assert "has not ended" in cli.store(chess("open", [], voided=True), status=1)[0]["error"]


def test_the_correction_of_a_refused_match_is_stored_in_its_place(cli):
    ids = [f"m{number}" for number in range(9)]
    cli.store(
        *(chess(id, [move]) for id in ids for move in ["e5", "e4"]), chess("last", []), status=1
    )
    assert [line["match"] for line in cli.json("matches")] == [*ids, "last"]


def test_a_small_step_back_in_time_keeps_the_files_order(cli):
    def played(match, second):
        times = ["2026-03-01T10:00:10Z", f"2026-03-01T10:00:{second}Z"]
        opening, *moves = chess(match, ["e4", "e5"])
        return [opening, *(move | {"at": at} for move, at in zip(moves, times, strict=True))]

    assert [cli.store(played("m", "05"))[0]["duplicate"] for _ in range(2)] == [False, True]
    assert [event["at"] for event in cli.json("replay", "m")] == ["2026-03-01T10:00:10Z"] * 2
    assert "earlier than" in cli.store(played("far", "04.999"), status=1)[0]["error"]


def test_numbers_are_read_as_engines_write_them(cli):
    def played(number):
        opening = {"game": "chess", "seed": number(12345), "players": [number(7), 7 * 10**16 + 1]}
        opening["labels"] = {"level": number(15), "ratio": 1.5, "ranked": True, "unset": None}
        move = {"seat": number(0), "action": {"move": "e4"}, "client_hash": number(2166136261)}
        return [opening, move]

    assert [row["duplicate"] for row in cli.store(played(float), played(int))] == [False, True]
    [match] = cli.json("matches")
    assert match["players"] == ["7", "70000000000000001"]
    assert match["labels"] == {"level": "15", "ratio": "1.5", "ranked": "true"}
    [refused] = cli.store([{"game": "chess", "players": [7e16]}], status=1)
    assert "players[0]: 7e+16 may have been rounded" in refused["error"]
    cli.store([{"game": "chess", "players": {}, "labels": []}])


def test_a_log_only_effect_may_have_fractions_and_an_offer_needs_no_stacks(cli):
    hit = {"kind": "damage", "value": 12.5, "details": {"mult": 1.5}}
    offer = {"kind": "offered", "source": "lantern", "details": {"seat": 0, "stage": 1}}
    cli.store([{"game": "log-only"}, {"action": {"effects": [hit, offer]}}])
    first, second = cli.json("effects")
    assert (first["fractional_value"], second["kind"]) == (12.5, "offered")
