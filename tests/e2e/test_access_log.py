"""What support and admin look at is on record before they see it."""

import pytest
from cli import Cli, chess
from client import move, refusal
from tokens import KeyedServer


@pytest.fixture
def keyed(tmp_path):
    with KeyedServer(tmp_path) as server:
        for match in ("m", "m2"):
            server.as_("backend").create(match)
        yield server


def admin_cli(server):
    return Cli("--server", server.address, "--token", server.token("admin"))


def looks(server, *options):
    lines = admin_cli(server).json("access-log", *options)
    return [(line["subject"], line["method"], line["matches"]) for line in lines]


def test_every_look_by_support_or_admin_survives_a_crash(keyed):
    sam = keyed.as_("support", sub="sam")
    sam.GetState(match="m")
    sam.ListRulesets()
    sam.ListMatches()
    for role in ("player", "spectator", "backend", "analyst"):
        keyed.as_(role).GetState(match="m")
    keyed.as_("admin", sub="ada").events("m2")
    keyed.restart()

    assert looks(keyed) == [
        ("sam", "GetState", ["m"]),
        ("sam", "ListMatches", ["m", "m2"]),
        ("ada", "StreamMatch", ["m2"]),
    ]
    assert looks(keyed, "--match", "m") == [
        ("sam", "GetState", ["m"]),
        ("sam", "ListMatches", ["m"]),
    ]
    assert looks(keyed, "--subject", "ada") == [("ada", "StreamMatch", ["m2"])]
    assert looks(keyed, "--subject", "nobody") == []
    assert "m and 1 more" in admin_cli(keyed)("access-log").stdout


def test_a_stream_logs_each_match_once_when_it_first_shows_it(keyed):
    feed = keyed.as_("support", sub="sam").StreamFeed(follow=True)
    next(feed)
    keyed.as_("backend").append("m", move(0, 1, "e4"))
    next(feed)
    keyed.as_("backend").create("m3")
    next(feed)
    assert looks(keyed) == [("sam", "StreamFeed", ["m", "m2"]), ("sam", "StreamFeed", ["m3"])]


def test_a_failed_look_is_marked_and_keeps_no_mistyped_id(keyed):
    sam = keyed.as_("support")
    refusal("OUT_OF_RANGE", "PAST_THE_END", lambda: sam.GetState(match="m", turn=9))
    refusal("NOT_FOUND", "UNKNOWN_MATCH", lambda: sam.GetState(match="ann@example.com"))
    entries = keyed.as_("admin").ListAccessLog().entries
    assert [(list(e.matches), e.failed) for e in entries] == [(["m"], True), ([], True)]


def test_the_log_is_paged_and_bounded_by_time(keyed):
    sam = keyed.as_("support")
    for _ in range(300):
        sam.GetMatch(match="m")
    admin = keyed.as_("admin")
    assert admin.ListAccessLog().next_cursor
    times = [line["at"] for line in admin_cli(keyed).json("access-log")]
    assert len(times) == len(looks(keyed, "--match", "m")) == 300
    before = times.index(times[200])
    assert len(looks(keyed, "--until", times[200])) == before
    assert len(looks(keyed, "--since", times[200])) == 300 - before
    assert looks(keyed, "--since", "2020-01-02", "--until", "2020-01-01") == []
    refusal("INVALID_ARGUMENT", "INVALID_CURSOR", lambda: admin.ListAccessLog(cursor="x"))


def test_a_long_list_is_logged_whole(keyed):
    backend = Cli("--server", keyed.address, "--token", keyed.token("backend"))
    backend.store(*(chess(f"g{i}", []) for i in range(1100)))
    listed = [line["match"] for line in admin_cli(keyed).json("matches")]
    assert sorted(match for _, _, matches in looks(keyed) for match in matches) == sorted(listed)


def test_erasure_takes_the_name_and_leaves_the_entry(keyed):
    keyed.as_("support", sub="sam-7731").GetMatch(match="m")
    keyed.as_("admin").ErasePlayer(player="sam-7731", staff=True)
    assert looks(keyed) == [("", "GetMatch", ["m"]), ("the-admin", "ErasePlayer", [])]
