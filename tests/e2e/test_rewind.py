"""A store goes back in time, and other writes take the place of those that it lost."""

import shutil
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from cli import Cli, run
from client import Client, act, move, refusal
from databases import Stateless, make_key
from harness import Server


class FolderCopy:
    """As a snapshot of the file system: the store is not told."""

    def __init__(self, server):
        self.server = server
        self.copy = server.data.with_name("copy")

    def save(self):
        self.server.stop()
        shutil.copytree(self.server.data, self.copy)
        self.server.start(self.server.address)

    def restore(self):
        self.server.stop()
        shutil.rmtree(self.server.data)
        self.put_back()
        self.server.start(self.server.address)

    def put_back(self):
        self.copy.rename(self.server.data)


class Backup(FolderCopy):
    def save(self):
        run("backup", self.copy, "--server", self.server.address)

    def put_back(self):
        run("restore", self.copy, "--data", self.server.data)


class Dump:
    """With pg_dump, and under servers that go on running."""

    def __init__(self, server):
        self.server = server
        self.url = server.where[1]

    def save(self):
        self.dump = subprocess.check_output(["pg_dump", "--data-only", self.url])

    def restore(self):
        tables = ["store", "matches", "heads", "parts", "feed", "rows"]
        empty = "".join(f"DELETE FROM scoresheet.{table};\n" for table in tables).encode()
        command = ["psql", "-Xq", "-v", "ON_ERROR_STOP=1", "--single-transaction", "-f-", self.url]
        subprocess.run(command, input=empty + self.dump, check=True)


@pytest.fixture
def dump(postgres, tmp_path):
    with Stateless(tmp_path / "a", postgres.new_database(), make_key(tmp_path)) as server:
        yield Dump(server)


@pytest.fixture(params=[FolderCopy, Backup, Dump])
def past(request, tmp_path):
    if request.param is Dump:
        yield request.getfixturevalue("dump")
    else:
        with Server(tmp_path) as server:
            yield request.param(server)


def play(server, match, *moves):
    """A write for each move that is new."""
    client = Client(server.channel)
    client.create(match)
    for ply, text in enumerate(moves):
        client.append(match, move(ply % 2, ply // 2 + 1, text))


def invalid(call):
    refusal("INVALID_ARGUMENT", "INVALID_CURSOR", call)


def test_a_cursor_into_what_was_lost_is_refused(past):
    def readers():
        client = Client(past.server.channel)
        return {
            "feed": lambda at: list(client.StreamFeed(cursor=at))[-1].cursor,
            "list": lambda at: client.ListMatches(cursor=at, page_size=2).next_cursor,
        }

    play(past.server, "m", "e4", "e5")
    past.save()
    play(past.server, "m", "e4", "e5", "Nf3")
    for match in ("lost", "lost-too"):
        play(past.server, match)
    cursors = {kind: read("") for kind, read in readers().items()}

    past.restore()
    for kind, read in readers().items():
        invalid(lambda read=read, kind=kind: read(cursors[kind]))
    for match in ("new", "newer", "newest"):
        play(past.server, match, "d4")
    for kind, read in readers().items():
        invalid(lambda read=read, kind=kind: read(cursors[kind]))


def test_a_cursor_into_what_was_kept_goes_on(dump):
    play(dump.server, "m", "e4")
    cursor = list(dump.server.client.StreamFeed())[-1].cursor
    dump.save()
    play(dump.server, "lost")
    dump.restore()
    play(dump.server, "new")
    (page,) = dump.server.client.StreamFeed(cursor=cursor)
    assert [item.match for item in page.items] == ["new"]


def test_a_cursor_inside_a_write_that_was_lost_is_refused(dump):
    client = dump.server.client

    def write(letter):  # More than a page.
        client.append("m", *[act(0, n, {"data": letter * 50_000}) for n in range(1, 21)])

    client.create("m", "log-only", seats=1)
    dump.save()
    write("a")
    first, *rest = client.StreamFeed(viewer={"auditor": {}})
    assert list(client.StreamFeed(viewer={"auditor": {}}, cursor=first.cursor)) == rest != []
    dump.restore()
    write("b")
    invalid(lambda: list(client.StreamFeed(cursor=first.cursor)))


def test_a_matchs_cursor_holds_only_while_its_events_do(past):
    play(past.server, "m", "e4", "e5")
    kept = Client(past.server.channel).ListEvents(match="m").cursor
    past.save()
    play(past.server, "m", "e4", "e5", "Nf3")
    play(past.server, "gone")
    lost = {
        m: list(Client(past.server.channel).StreamMatch(match=m))[-1].cursor for m in ("m", "gone")
    }

    past.restore()
    client = Client(past.server.channel)
    invalid(lambda: client.ListEvents(match="m", cursor=lost["m"]))
    invalid(lambda: client.ListEvents(match="gone", cursor=lost["gone"]))
    play(past.server, "m", "e4", "e5", "d4", "exd4")
    invalid(lambda: client.events("m", cursor=lost["m"]))
    assert [event.sequence for event in client.events("m", cursor=kept)] == [3, 4]


def test_a_long_poll_with_no_news_keeps_its_place(server, client):
    play(server, "m", "e4")
    cursor = client.ListEvents(match="m").cursor
    page = client.ListEvents(match="m", cursor=cursor, wait_ms=1)
    assert (len(page.events), page.cursor) == (0, cursor)


def test_a_follower_never_splices_two_histories(past):
    play(past.server, "m", "e4", "e5")
    past.save()
    play(past.server, "m", "e4", "e5", "Nf3", "Nc6")
    with Cli("--server", past.server.address).start("replay", "m", "--follow") as follower:
        assert [follower.next()["sequence"] for _ in range(4)] == [1, 2, 3, 4]
        follower.process.send_signal(signal.SIGSTOP)
        past.restore()
        play(past.server, "m", "e4", "e5", "d4", "exd4", "Qxd4")
        follower.process.send_signal(signal.SIGCONT)
        assert follower.next() is None
        assert follower.status() != 0
        assert "rewound" in follower.process.stderr.read()


def test_followers_that_are_waiting_are_told(dump):
    client = dump.server.client
    play(dump.server, "m")
    dump.save()
    play(dump.server, "m", "e4")
    streams = [client.StreamMatch(match="m", follow=True), client.StreamFeed(follow=True)]
    for stream in streams:
        next(stream)
    dump.restore()
    for stream in streams:
        invalid(lambda stream=stream: next(stream))


def test_readers_of_one_match_get_nothing_of_a_history_that_was_replaced(dump):
    client = dump.server.client
    play(dump.server, "m")
    dump.save()
    play(dump.server, "m", "d4", "d5")
    other = Dump(dump.server)
    other.save()
    digest = client.GetState(match="m", turn=1).digest
    dump.restore()
    play(dump.server, "m", "e4")
    assert client.GetState(match="m").digest != digest
    effects = client.FollowEffects(filter={"match": "m"})
    next(effects)

    with ThreadPoolExecutor(1) as pool:
        poll = pool.submit(client.ListEvents, match="m", after=1, wait_ms=30_000)
        time.sleep(1)  # Until it waits.
        other.restore()
        invalid(poll.result)
    invalid(lambda: next(effects))
    assert client.GetState(match="m", turn=1).digest == digest


def test_a_server_builds_nothing_on_events_that_only_its_cache_has(dump, tmp_path):
    one = dump.server
    for match in ("retried", "continued"):
        play(one, match)
    dump.save()
    for match in ("retried", "continued"):
        play(one, match, "e4")
    dump.restore()
    with Stateless(tmp_path / "b", dump.url, tmp_path / "key.pem") as two:
        for match in ("retried", "continued"):
            play(two, match, "d4")
    retry = move(0, 1, "e4")
    refusal("ALREADY_EXISTS", "NUMBER_CONFLICT", lambda: one.client.append("retried", retry))
    one.client.append("continued", move(1, 1, "e5"))
    one.cli("verify", "--all")
