"""The options that find a match. The index itself is tested in tests/services/matches."""

from cli import DUEL, FOOLS_MATE, Cli, chess, run


def test_each_option_narrows_the_list(tmp_path):
    cli = Cli("--data", tmp_path / "data")
    drawn = [*chess("drawn", []), {"sender": "referee", "end": {"reason": "DECLARED"}}]
    cli.store(chess("mate", FOOLS_MATE), drawn, DUEL)
    stored_at = cli.json("matches")[0]["created_at"]
    for options, expected in [
        (["--winner", 1], ["mate"]),
        (["--winner", 0], []),
        (["--no-winner"], ["drawn"]),
        (["--ended-by", "rules"], ["mate"]),
        (["--game", "relics", "--version", 1], ["duel"]),
        (["--voided"], []),
        (["--not-voided", "--newest", "--limit", 2], ["duel", "drawn"]),
        (["--since", stored_at, "--limit", 1], ["mate"]),
        (["--until", stored_at], []),
        (["--since", "9999-01-01"], []),
    ]:
        assert [line["match"] for line in cli.json("matches", *options)] == expected, options
    assert "expected 2026-03-01" in cli("matches", "--since", "01/02/2026", status=2).stderr


def test_white_space_around_a_name_makes_no_difference(server):
    cli = Cli("--server", server.address)
    padded = chess("m", [], players=["Morphy, Paul ", "bo"], labels={"Site": "\u00a0Paris"})
    cli.store(padded, *(chess(f"filler{number}", []) for number in range(1100)))  # To be indexed.
    for options in (["--player", "Morphy, Paul"], ["--player", " bo"], ["--label", "Site=Paris "]):
        assert [line["match"] for line in cli.json("matches", *options)] == ["m"]
    assert cli.json("player", "Morphy, Paul")[0]["matches"] == 1


def test_an_id_may_start_with_a_dash_and_a_labels_name_may_hold_an_equals_sign(server):
    where = ["--server", server.address]
    cli = Cli(*where)
    cli.store(chess("-Xy_z9", [], labels={"a=b": "c=d"}))
    assert "after `--`" in cli("state", "-Xy_z9", status=2).stderr
    assert "-Xy_z9" in run("state", *where, "--", "-Xy_z9").stdout
    assert len(cli.json("matches", "--label", r"a\=b=c=d")) == 1
