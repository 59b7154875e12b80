"""The options that find a match. The index itself is tested in tests/services/matches."""

from cli import DUEL, FOOLS_MATE, Cli, chess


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
