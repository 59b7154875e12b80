"""PGN as servers, databases and tournament programs write it, and as they can read it."""

import pytest
from cli import Cli, chess
from scoresheet.chess.v1.chess_pb2 import Action


@pytest.fixture
def cli(server):
    return Cli("--server", server.address)


@pytest.fixture
def elsewhere(tmp_path):
    return Cli("--data", tmp_path / "elsewhere")


def games(*texts):
    roster = '[Event "{}"]\n[Site "?"]\n[Date "2026.03.01"]\n[Round "1"]\n'
    return "".join(f"{roster.format(number)}{text}\n\n" for number, text in enumerate(texts))


def endings(rows):
    outcomes = [row["outcome"] for row in rows]
    return [(end["reason"].removeprefix("END_REASON_"), end["winners"]) for end in outcomes]


ENDINGS = [
    ("ann won by resignation", "1-0", "", "RESIGNED"),
    ("bo won by resignation", "0-1", "", "RESIGNED"),
    ("Game drawn by agreement", "1/2-1/2", "", "AGREED"),
    ("stalled connection", "1-0", "", "ABANDONED"),
    ("Normal", "0-1", "{ White resigns. }", "RESIGNED"),
    ("Time forfeit", "1-0", "{ Black resigns. }", "TIMEOUT"),
    ("", "1-0", "{bo forfeits on time}", "TIMEOUT"),
    ("", "1-0", "{+0.31/12 1.2s, Black loses on time (3ms overrun)}", "TIMEOUT"),
    ("", "1/2-1/2", "{bo ran out of time and ann has no material to mate}", "TIMEOUT"),
    ("", "0-1", "{ann forfeits by disconnection}", "ABANDONED"),
    ("", "1/2-1/2", "{Game drawn by mutual agreement}", "AGREED"),
    ("", "1-0", "{White resigns}", "DECLARED"),
    ("", "1-0", "{Black should have lost on time}", "DECLARED"),
    ("", "1-0", "{Black resigns} 2. Nf3", "DECLARED"),
    ("", "1-0", "(1... f6 {Black resigns})", "DECLARED"),
]


def test_an_ending_is_read_from_the_tag_or_the_last_comment_and_survives_export(cli, elsewhere):
    text = games(
        *(
            f'[Result "{result}"]\n[Termination "{tag}"]\n\n1. e4 e5 {comment} {result}'
            for tag, result, comment, _ in ENDINGS
        )
    )
    winners = {"1-0": [0], "0-1": [1], "1/2-1/2": []}
    expected = [(reason, winners[result]) for _, result, _, reason in ENDINGS]
    assert endings(cli.json("import", "-", input=text)) == expected
    for form in ("pgn", "jsonl"):
        export = cli("export", "--all", "--format", form).stdout
        assert endings(elsewhere.json("import", "-", input=export)) == expected
        assert all(row["duplicate"] for row in cli.json("import", "-", input=export))
    after = cli.json("import", "-", input="1. e4 1-0 {Black resigns}")
    assert endings(after) == [("RESIGNED", [0])]


def test_other_spellings_of_a_forfeit(cli):
    spellings = {"+ - -": [0], "--+": [1], "1F-0F": [0], "0-1 ff": [1], "0F-0F": [], "- - -": []}
    text = games(*(f'[Result "{result}"]\n\n*' for result in spellings))
    stored = cli.json("import", "-", input=text)
    assert endings(stored) == [("ABANDONED", winners) for winners in spellings.values()]


def test_signs_are_left_out_whether_apart_or_glued_on(cli):
    signs = "=/& &/- +/& +-- ~ ↑ ⇄⇄ ⊙ ◯◯ ⊞ ⟫ ⋘ △ ⌓ × ⊥ ǁ ⡁ ⚨ ⌊ — ± ⩲ +- += =+ +/- -/+ = N D"
    apart = [*signs.split(), "RR", "R", "forced", "worst", "=, quiet"]
    moves = [f"e5 {sign}" for sign in apart] + [f"e5{sign}" for sign in signs.split()]
    stored = cli.json("import", "-", input="".join(f"1. e4 {m} 2. Nf3 1-0\n" for m in moves))
    assert len(stored) == len(moves)
    assert {(row["match"], row["turns"]) for row in stored} == {(stored[0]["match"], 3)}
    assert "is not a move" in cli.json("import", "-", input="1. R e4 *", status=1)[0]["error"]


def test_a_result_may_be_glued_to_the_last_move(cli):
    text = games("1. d4 e5 2. Nf3 Qe70-1", "1. e4 f5 2. Qh5+1/2-1/2", "1. e41-0", "1. e4½-½")
    stored = [
        (row["turns"], row["outcome"]["winners"]) for row in cli.json("import", "-", input=text)
    ]
    assert stored == [(4, [1]), (3, []), (1, [0]), (1, [])]


def test_a_clock_may_wrap_at_a_colon(cli):
    [stored] = cli.json("import", "-", input="1. e4 {[%emt 0:\n00:07] [%clk 1:00\n  :05]} *")
    action = cli.json("replay", stored["match"])[0]["action"]
    assert (action["elapsed_ms"], action["clock_ms"]) == (7000, 3_605_000)


def test_castling_rights_show_chess960_where_they_can_mean_nothing_else(cli):
    start = "qrnknbbr/pppppppp/8/8/8/8/PPPPPPPP/QRNKNBBR w {} - 0 1"
    moves = "1. Nb3 Nb6 2. O-O-O O-O-O *"
    text = games(*(f'[FEN "{start.format(rights)}"]\n\n{moves}' for rights in ("HBhb", "KQkq")))
    assert [row["turns"] for row in cli.json("import", "-", input=text)] == [4, 4]
    careless = '[FEN "4k3/8/8/8/8/8/8/R5K1 w KQkq - 0 1"]\n\n1. O-O-O *'
    assert "O-O-O" in cli.json("import", "-", input=careless, status=1)[0]["error"]


def test_one_game_is_one_match_however_it_is_spelled(cli):
    spellings = [
        "1. e4 e5 2. Qh5 Nbc6 3. Qxf7 Kxf7 0-1",
        "1. e4 e5 2. Qh5 Nc6 3. Qxf7+ Kxf7 {White resigns} 0-1",
        '[Round "?"] [Variant "Standard"] 1. e2e4 e7e5 2. Qd1-h5 Nc6 3. Qf7+ Kf7 0-1',
    ]
    stored = cli.json("import", "-", input="\n".join(spellings))
    assert [row["duplicate"] for row in stored] == [False, True, True]


@pytest.mark.parametrize("reason", ["DECLARED", "TIMEOUT"])
def test_a_game_stored_under_the_id_of_its_own_spelling_stays_a_duplicate(client, reason):
    def upload(from_pgn, reason):
        match = {
            "spec": {"game": "chess", "from_pgn": from_pgn},
            "events": [{"action": {"proto": Action(move="Ngf3").SerializeToString()}}],
            "result": {"reason": f"END_REASON_{reason}", "winners": [0]},
        }
        (response,) = client.ImportMatches([{"matches": [match]}])
        return response.results[0]

    first = upload(False, reason)  # As 0.1.0's command sent it.
    again = upload(True, "TIMEOUT")
    assert first.match
    assert (again.match, again.duplicate) == (first.match, True)


def test_a_broadcast_grows_into_one_match(cli):
    def poll(tags, moves, status=0):
        text = f'[White "ann"]\n[GameURL "https://example.org/1"]\n{tags}\n\n{moves}'
        return cli.json("import", "-", "--id-tag", "GameURL", input=text, status=status)[0]

    poll('[Result "*"]\n[Opening "?"]', "1. e4 e5 *")
    assert "another event 2" in poll("", "1. e4 c5 *", status=1)["error"]
    poll('[Result "1-0"]\n[Opening "Open game"]', "1. e4 e5 2. Nf3 1-0")
    [match] = cli.json("matches")
    assert (match["turns"], match["outcome"]["winners"]) == (3, [0])
    assert "Result" not in match["labels"]

    [refused] = cli.json("import", "-", "--id-tag", "White,Round", input='[White "a"] *', status=1)
    assert 'no value for the tag "Round"' in refused["error"]
    assert "--id-tag" in cli("import", "-", input="1. d4 *").stderr


def test_a_match_that_grows_within_an_import_counts_once(cli):
    polls = ["1. e4 *", "1. e4 e5 *", "1. e4 e5 2. Nf3 1-0"]
    text = "".join(f'[GameURL "https://example.org/1"]\n\n{moves}\n\n' for moves in polls)
    said = cli("import", "-", "--id-tag", "GameURL", input=text).stdout
    assert "Stored 1 match (3 turns)" in said
    assert "refused" not in said


def test_a_game_that_was_called_off_exports_with_no_result(cli, client, elsewhere):
    cli.store([*chess("left", ["e4"]), {"end": {"reason": "ABANDONED"}}])
    client.create("void")
    cli("dispute", "open", "void", "T-1")
    cli("dispute", "resolve", "void", "T-1", "--verdict", "upheld", "--void")
    export = cli("export", "--all", "--format", "pgn").stdout
    assert export.count('[Result "*"]') == 2
    assert endings(elsewhere.json("import", "-", input=export)) == endings(cli.json("matches"))
    assert elsewhere("export", "--all", "--format", "pgn").stdout == export


@pytest.mark.parametrize(
    ("label", "tags"),
    [
        ("2026-03-01", ['[Date "2026.03.01"]']),
        ("2026-03-01T10:00:00Z", ['[Date "2026.03.01"]']),
        ("2026", ['[Date "2026.??.??"]']),
        ("01/02/2026", ['[Date "????.??.??"]', '[Date_2 "01/02/2026"]']),
    ],
)
def test_an_export_has_a_standard_date_and_fen(cli, label, tags):
    setup = {"fen": "4k3/8/8/8/8/8/4P3/4K2R w KQkq"}
    cli.store(chess("m", ["e4"], labels={"Date": label}, setup=setup))
    lines = cli("export", "m", "--format", "pgn", "--all-labels").stdout.splitlines()
    assert {*tags, '[FEN "4k3/8/8/8/8/8/4P3/4K2R w K - 0 1"]'} <= set(lines)
