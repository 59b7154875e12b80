"""Disputes, voided matches, and the endings that the server sends."""

import pytest
from cli import DUEL, FOOLS_MATE, Cli, chess, run
from client import Client, move, refusal
from harness import Server
from pages import follow_page
from scoresheet.v1.event_pb2 import EndReason, Sender
from tokens import KeyedServer

T = {"match": "m", "ticket": "T-1"}
VOID = {"finding": "FINDING_UPHELD", "void_match": True}


@pytest.fixture
def cli(server):
    cli = Cli("--server", server.address)
    cli.store(chess("m", FOOLS_MATE, players=["ann", "bo"]), chess("n", FOOLS_MATE))
    return cli


def conflict(call):
    return refusal("ALREADY_EXISTS", "DISPUTE_CONFLICT", call).message


def invalid(call):
    return refusal("INVALID_ARGUMENT", "INVALID_REQUEST", call).message


def feed(client):
    items = [item for page in client.StreamFeed() for item in page.items]
    return [(item.match, item.WhichOneof("item")) for item in items]


def test_a_history_only_grows_and_outlives_a_crash(server, cli):
    cli("dispute", "open", "m", "T-1", "--turn", 4, "--note", "That was no mate")
    cli("dispute", "note", "m", "T-1", "Card 4111 1111")
    cli("dispute", "redact", "m", "T-1", 2)
    cli("dispute", "resolve", "m", "T-1", "--verdict", "rejected", "--note", "It was")
    cli("dispute", "note", "m", "T-1", "Told them\n\x1b[2J")
    server.restart()

    cli = Cli("--server", server.address)
    (dispute,) = cli.json("dispute", "show", "m", "T-1")
    assert (dispute["turn"], dispute["state"]) == (4, "DISPUTE_STATE_RESOLVED")
    assert dispute["verdict"] == {"finding": "FINDING_REJECTED", "void_match": False}
    entries = [(e["kind"][19:], e["note"], e["redacted"], e["redacts"]) for e in dispute["entries"]]
    assert entries == [
        ("OPENING", "That was no mate", False, 0),
        ("NOTE", "", True, 0),
        ("REDACTION", "", False, 2),
        ("VERDICT", "It was", False, 0),
        ("NOTE", "Told them\n\x1b[2J", False, 0),
    ]
    assert "\x1b" not in cli("dispute", "show", "m", "T-1").stdout
    assert not cli.json("matches")[0]["voided"]


def test_each_change_is_safe_to_retry(cli, client):
    calls = [
        lambda: client.OpenDispute(**T, turn=0, note="secret"),
        lambda: client.AddDisputeNote(**T, note="secret", note_id="c1"),
        lambda: client.AddDisputeNote(**T, note="plain"),
        lambda: client.ResolveDispute(**T, verdict=VOID, note="secret"),
        *[lambda entry=entry: client.RedactDisputeNote(**T, entry=entry) for entry in (1, 2, 4)],
    ]
    assert not any(call().duplicate for call in calls)
    dispute = client.GetDispute(**T).dispute
    assert all(call().duplicate for call in calls)
    assert client.GetDispute(**T).dispute == dispute
    assert "secret" not in str(dispute)


def test_a_retry_without_an_id_does_not_bring_removed_text_back(cli, client):
    notes = ["Card 4111 1111", "Ann rang, and ann wrote"]
    client.OpenDispute(**T)
    for note in notes:
        client.AddDisputeNote(**T, note=note)
    client.RedactDisputeNote(**T, entry=2)
    client.ErasePlayer(player="ann")
    for entry, note in enumerate(notes, 2):
        assert f"entry {entry}," in conflict(lambda n=note: client.AddDisputeNote(**T, note=n))
    for note in ("Card XXXX XXXX", "Bo rang, and nobody came"):
        assert not client.AddDisputeNote(**T, note=note).duplicate
    assert not client.AddDisputeNote(**T, note=notes[0], note_id="on purpose").duplicate


def test_other_content_under_the_same_name_is_a_conflict(cli, client):
    client.OpenDispute(**T, turn=0)
    client.AddDisputeNote(**T, note="one", note_id="c1")
    client.ResolveDispute(**T, verdict={"finding": "FINDING_UPHELD"})
    assert "another turn" in conflict(lambda: client.OpenDispute(**T))
    assert "another note" in conflict(lambda: client.OpenDispute(**T, turn=0, note="more"))
    assert "c1" in conflict(lambda: client.AddDisputeNote(**T, note="two", note_id="c1"))
    assert "final" in conflict(lambda: client.ResolveDispute(**T, verdict=VOID))
    assert not client.GetMatch(match="m").match.voided


def test_bad_requests_are_refused_with_their_cause(cli, client):
    refusal("NOT_FOUND", "UNKNOWN_MATCH", lambda: client.OpenDispute(match="x", ticket="T"))
    refusal("NOT_FOUND", "UNKNOWN_MATCH", lambda: client.ListDisputes(match="x"))
    refusal("OUT_OF_RANGE", "PAST_THE_END", lambda: client.OpenDispute(**T, turn=5))
    refusal("NOT_FOUND", "UNKNOWN_NAME", lambda: client.AddDisputeNote(**T, note="early"))
    refusal("INVALID_ARGUMENT", "INVALID_CURSOR", lambda: client.ListDisputes(cursor="x"))
    assert "ticket" in invalid(lambda: client.OpenDispute(match="m"))
    assert "control" in invalid(lambda: client.OpenDispute(match="m", ticket="a\nb"))
    assert not client.ListDisputes().disputes

    client.OpenDispute(**T)
    assert "empty" in invalid(lambda: client.AddDisputeNote(**T))
    assert "no entry 2" in invalid(lambda: client.RedactDisputeNote(**T, entry=2))
    assert "no note" in invalid(lambda: client.RedactDisputeNote(**T, entry=1))
    assert "finding" in invalid(lambda: client.ResolveDispute(**T, verdict={"void_match": True}))


def test_a_full_dispute_still_takes_its_verdict(cli, client):
    def too_much(note):
        return refusal(
            "RESOURCE_EXHAUSTED", "LIMIT_EXCEEDED", lambda: client.AddDisputeNote(**T, note=note)
        ).message

    client.OpenDispute(**T)
    assert "a note" in too_much("x" * 8193)
    for i in range(32):
        client.AddDisputeNote(**T, note=f"{i:8192}")
    assert "bytes of notes" in too_much("x")
    assert not client.ResolveDispute(**T, verdict=VOID, note="x" * 8192).duplicate


def test_lists_go_by_match_ticket_and_state(cli, client):
    opened = [("m", "T-1"), ("n", "T-1"), ("m", "T-10")]
    for match, ticket in opened:
        cli("dispute", "open", match, ticket)
    cli("dispute", "resolve", "n", "T-1", "--verdict", "inconclusive")

    def listed(*options):
        return [(row["match"], row["ticket"]) for row in cli.json("dispute", "list", *options)]

    assert listed() == opened
    assert listed("--match", "m") == listed("--open") == [opened[0], opened[2]]
    assert listed("--ticket", "T-1") == opened[:2]
    assert listed("--ticket", "T-1", "--match", "n") == listed("--resolved") == [opened[1]]
    assert listed("--match", "m", "--resolved") == []

    first = client.ListDisputes(page_size=2)
    last = client.ListDisputes(page_size=2, cursor=first.next_cursor)
    assert [(d.match, d.ticket) for d in [*first.disputes, *last.disputes]] == opened
    assert (len(first.disputes), last.next_cursor) == (2, "")


def test_a_voided_match_is_marked_everywhere_and_on_the_feed_once(cli, client):
    before = feed(client)
    following = client.StreamFeed(follow=True)
    cursor = next(following).cursor
    for ticket in ("T-1", "T-2"):
        cli("dispute", "open", "m", ticket)
        cli("dispute", "resolve", "m", ticket, "--verdict", "upheld", "--void")

    page = next(following)
    following.cancel()
    (item,) = page.items
    assert item.voided == client.ListMatches(filter={"voided": True}).matches[0]
    assert (item.voided.voided, list(item.voided.outcome.winners)) == (True, [1])
    assert feed(client) == [*before, ("m", "voided")]
    assert list(client.StreamFeed(cursor=cursor)) == [page]
    assert list(client.StreamFeed(cursor=page.cursor)) == []

    assert [row["voided"] for row in cli.json("matches")] == [True, False]
    assert "(checkmate), voided" in cli("matches").stdout
    assert "Support has voided 1 match." in cli("verify", "--all").stdout
    assert len(client.events("m")) == 4


def test_a_voided_match_leaves_the_summaries_once(tmp_path):
    cli = Cli("--data", tmp_path / "store")
    for match in ("a", "b", "c"):
        cli.store([{**DUEL[0], "match": match}, *DUEL[1:], {"end": {"reason": "RESIGNED"}}])

    def prism():
        (row,) = cli.json("stats", "--game", "relics")
        return row["matches_held"], row["triggers"]

    assert prism() == (3, 3)
    for ticket in ("T-1", "T-2"):
        cli("dispute", "open", "b", ticket)
        cli("dispute", "resolve", "b", ticket, "--verdict", "upheld", "--void")
        assert prism() == (2, 2)


def test_voiding_an_open_match_ends_it_first(client):
    client.create("m")
    client.OpenDispute(**T)
    client.ResolveDispute(**T, verdict=VOID)
    assert feed(client) == [("m", "created"), ("m", "event"), ("m", "voided")]
    assert client.events("m")[0].description == "support declares the result: nobody wins"
    refusal("FAILED_PRECONDITION", "MATCH_FINISHED", lambda: client.append("m", move(0, 1, "e4")))


def test_support_ends_a_match_without_using_a_referees_number(server, client):
    cli = Cli("--server", server.address)
    client.create("m")
    by_referee = {**move(0, 1, "e4"), "sender": "SENDER_REFEREE"}
    client.append("m", by_referee)
    assert "no seat 2" in cli("end", "m", "--winner", 2, status=1).stderr
    resignation = {"reason": "END_REASON_RESIGNED"}
    assert "end.reason" in invalid(lambda: client.EndMatch(match="m", end=resignation))

    ending = ["end", "m", "--reason", "timeout", "--winner", 0]
    assert [cli.json(*ending)[0]["duplicate"] for _ in range(2)] == [False, True]
    assert "over" in cli("end", "m", status=1).stderr
    _, last = client.events("m")
    assert (last.sender, list(last.end.winners)) == (Sender.SENDER_SERVER, [0])
    assert client.GetState(match="m").next_referee_number == 2
    assert client.append("m", by_referee).duplicate
    cli("verify", "m")


def test_an_idle_time_ends_a_match_that_was_left_before_it_was_set(tmp_path):
    with Server(tmp_path) as server:
        Client(server.channel).create("m")
    with Server(tmp_path, "--idle", "1s") as server:
        (event,) = Client(server.channel).events("m", follow=True)
    assert event.end.reason == EndReason.END_REASON_ABANDONED
    for bad in ("0s", "5", "1w", "-1h"):
        failed = run(
            "serve",
            "--data",
            tmp_path / "no",
            "--listen",
            "127.0.0.1:0",
            "--http",
            "off",
            f"--idle={bad}",
            status=2,
        )
        assert "--idle: expected" in failed.stderr


def test_erasure_reaches_notes_and_authors(tmp_path):
    with KeyedServer(tmp_path) as server:
        server.as_("backend").create("m", players=["zelda", "bo"])
        agent, admin = server.as_("support", sub="agent-7"), server.as_("admin")
        opening = {**T, "note": "Zelda says bo cheated"}
        assert agent.OpenDispute(**opening).dispute.entries[0].author == "agent-7"
        for player in ("zelda", "agent-7"):
            admin.ErasePlayer(player=player)
        assert admin.GetDispute(**T).dispute.entries[0].author == "agent-7"  # Only a namesake went.
        admin.ErasePlayer(player="agent-7", staff=True)
        (entry,) = admin.GetDispute(**T).dispute.entries
        assert (entry.note, entry.author) == ("[erased] says bo cheated", "")
        assert admin.OpenDispute(**opening).duplicate


def test_the_walk_from_a_complaint_to_a_case_file_prints_what_its_page_shows(tmp_path):
    follow_page("guides/support.md", tmp_path)


def test_a_backend_cannot_void_a_stored_match_by_importing_it_again(tmp_path):
    with KeyedServer(tmp_path) as keyed:
        backend, admin = (
            Cli("--server", keyed.address, "--token", keyed.token(role))
            for role in ("backend", "admin")
        )
        backend.store(chess("m", FOOLS_MATE), chess("came-void", FOOLS_MATE, voided=True))
        (line,) = backend.store(chess("m", FOOLS_MATE, voided=True), status=1)
        assert "only an admin" in line["error"]
        assert len(admin.json("matches", "--voided")) == 1
        admin.store(chess("m", FOOLS_MATE, voided=True))
        assert len(admin.json("matches", "--voided")) == 2
