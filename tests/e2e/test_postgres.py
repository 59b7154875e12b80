"""Two servers on one PostgreSQL database, and the move to it from RocksDB."""

import gzip
import json
import subprocess
import tarfile
import time
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
from cli import DUEL, FOOLS_MATE, Cli, chess, run
from client import Client, move, payload, refusal
from databases import Stateless, make_key, sql
from harness import ROOT
from scoresheet.v1.log_service_pb2 import RECEIPT_VERDICT_HOLDS
from test_releases import recorded_answers, without_new_fields
from write_release import answers

STATS = ["stats", "--game", "relics", "--wait"]
# As a logical upgrade does. A table without a primary key then refuses updates.
PUBLISH = "SET client_min_messages = error; CREATE PUBLICATION everything FOR ALL TABLES"


@pytest.fixture
def url(postgres):
    return postgres.new_database()


@pytest.fixture
def pair(url, tmp_path):
    key = make_key(tmp_path)
    with Stateless(tmp_path / "a", url, key) as one, Stateless(tmp_path / "b", url, key) as two:
        yield one, two


def test_a_log_only_game_added_to_one_server_is_played_on_the_other(pair):
    one, two = pair
    assert not any(ruleset["name"] == "embers" for ruleset in two.cli.json("rules", "list"))
    one.cli("rules", "add", "--log-only", "embers")
    assert two.client.create("m", "embers").match.version == "log-only-2"


def test_two_servers_racing_for_a_turn_have_one_winner_1000_times(pair):
    clients = [server.client for server in pair]
    # Each knight goes out and back. The servers' squares differ, so a loser is never a duplicate.
    routes = [[("g1", "f3"), ("g8", "f6")], [("b1", "c3"), ("b8", "c6")]]

    def attempt(racer, match, seat, number):
        try:
            clients[racer].append(match, move(seat, number, "".join(routes[racer][seat])))
        except grpc.RpcError as error:
            if error.code() != grpc.StatusCode.ALREADY_EXISTS:
                raise
            return False
        return True

    wins = [0, 0]
    with ThreadPoolExecutor(2) as pool:
        for match in map(str, range(500)):
            clients[0].create(match)
            for seat in (0, 1):
                order = [0, 1] if (int(match) + seat) % 2 else [1, 0]
                racers = {racer: pool.submit(attempt, racer, match, seat, 1) for racer in order}
                (winner,) = (racer for racer, result in racers.items() if result.result())
                wins[winner] += 1
                (*_, last) = clients[1 - winner].events(match)
                assert (last.sequence, routes[winner][seat][1] in last.action.json) == (
                    seat + 1,
                    True,
                )
    assert sum(wins) == 1000
    assert min(wins) > 0
    assert int(pair[1].cli.json("verify", "--all")[-1]["events"]) == 1000


def test_a_stale_cache_neither_refuses_a_good_move_nor_takes_a_bad_one(pair):
    one, two = (server.client for server in pair)
    one.create("m")
    first = one.append("m", move(0, 1, "e4")).receipt
    two.append("m", move(1, 1, "d5"))
    one.append("m", move(0, 2, "exd5"))
    refusal("FAILED_PRECONDITION", "ILLEGAL_EVENT", lambda: two.append("m", move(1, 2, "dxe4")))
    assert two.append("m", move(0, 1, "e4")).receipt == first


def test_a_follower_sees_what_the_other_server_writes(pair):
    one, two = pair
    one.cli.store(chess("m", FOOLS_MATE[:1]))
    with two.cli.start("replay", "m", "--follow") as follower:
        seen = [follower.next()]
        one.cli.store(chess("m", FOOLS_MATE))
        assert [event["sequence"] for event in seen + follower.rest()] == [1, 2, 3, 4]


def test_a_lapse_is_logged_once(pair, url):
    one, two = (server.client for server in pair)
    opening = {"game": "chess", "match": "m"}
    proposal = {"seat": 0, "propose": {"profile": {}}, "at": "2020-01-01T00:00:00Z"}
    pair[0].cli.store([opening, proposal])
    # An import sets no deadline, and a live proposal takes a minute, so the row is planted.
    row = rf"'\x04'::bytea || '{1_577_836_860_000:016x}m'::bytea, ''"
    sql(url, f"INSERT INTO scoresheet.rows VALUES ({row})")
    two.ListEvents(match="m", after=1, wait_ms=60_000)
    one.append("m", {"seat": 1, "number": 1, "propose": {"profile": payload({})}})
    assert [e.WhichOneof("body") for e in one.events("m")] == ["propose", "lapse", "propose"]


def test_every_service_works_across_servers(pair, tmp_path):
    one, two = (server.cli for server in pair)
    one("rules", "add", ROOT / "examples/lua/nim.lua")
    two("simulate", "nim", "--matches", 3, "--seed", "s")
    one("simulate", "relics", "--matches", 20, "--seed", "s")
    two.store(DUEL, chess("mate", FOOLS_MATE, players=["ann", "bo"]))

    assert [match["match"] for match in one.json("matches", "--player", "ann")] == ["mate"]
    effects = two.json(
        "effects", "--kind", "relic_effect", "--source", "safeguard_prism", "--finished"
    )
    for cli in (one, two):
        stats = {row["source"]: row for row in cli.json(*STATS)}
        assert int(stats["safeguard_prism"]["triggers"]) == len(effects) > 0
    assert "Prism" in one("explain", "duel", "--turn", 5).stdout
    one("fork", "duel", "--turn", 3)
    one("dispute", "open", "mate", "T-1", "--turn", 4)
    assert [dispute["ticket"] for dispute in two.json("dispute", "list")] == ["T-1"]

    (tmp_path / "public.pem").write_text(two("key").stdout)
    assert int(one.json("erase", "ann")[0]["matches"]) == 1
    one("case", "export", "mate", "-o", tmp_path / "case")
    run("case", "verify", tmp_path / "case", "--key", tmp_path / "public.pem")
    assert two.json("matches", "--player", "ann") == []
    assert int(two.json("verify", "--all")[-1]["matches"]) == 26


def test_the_sums_of_pruned_matches_survive_a_migration(url, tmp_path):
    with tarfile.open(ROOT / "tests/releases/0.1.0/store.tar.gz") as archive:
        archive.extractall(tmp_path)
    run("migrate", "--data", tmp_path / "store", "--store", url)
    key = tmp_path / "key.pem"
    subprocess.run(["openssl", "genpkey", "-algorithm", "ed25519", "-out", key], check=True)
    with Stateless(tmp_path / "new", url, key) as new:
        for _ in range(2):
            printed = new.cli("stats", "--game", "chess", "--origin", "imported").stdout
            assert printed.startswith("1 match.")
            assert "1 pruned match" in printed
            new.cli("rebuild")


def test_after_a_migration_old_proofs_hold_and_play_goes_on(server, client, url, tmp_path):
    old = Cli("--server", server.address)
    old("simulate", "relics", "--matches", 10, "--seed", "s")
    old.store(chess("mate", FOOLS_MATE, players=["ann", "bo"]))
    client.create("live")
    receipt = client.append("live", move(0, 1, "e4")).receipt
    signed = client.SignReceipt(match="live").receipt
    cursor = list(client.StreamFeed())[-1].cursor
    old("case", "export", "mate", "-o", tmp_path / "case")
    exported, stats = old("export", "--all").stdout, old.json(*STATS)

    migrate = ["migrate", "--data", server.data, "--store", url]
    assert "in use" in run(*migrate, status=2).stderr
    server.stop()
    assert json.loads(run(*migrate, "--json").stdout)["matches"] == 12

    with Stateless(tmp_path / "new", url, server.data / "signing-key.pem") as new:
        assert new.cli("export", "--all").stdout == exported
        triggers = [(row["source"], row["triggers"]) for row in stats]
        assert [(r["source"], r["triggers"]) for r in new.cli.json(*STATS)] == triggers
        assert [match["match"] for match in new.cli.json("matches", "--player", "bo")] == ["mate"]
        assert new.client.append("live", move(0, 1, "e4")).receipt == receipt
        new.client.append("live", move(1, 1, "e5"))
        assert new.client.CheckReceipt(receipt=signed).verdict == RECEIPT_VERDICT_HOLDS
        (tmp_path / "public.pem").write_text(new.cli("key").stdout)
        run("case", "verify", tmp_path / "case", "--key", tmp_path / "public.pem")
        refusal(
            "INVALID_ARGUMENT", "INVALID_CURSOR", lambda: list(new.client.StreamFeed(cursor=cursor))
        )
        new.cli("verify", "--all")


def test_pruning_survives_a_migration_and_works_after_it(server, url, tmp_path):
    old = Cli("--server", server.address)
    old.store(chess("before", FOOLS_MATE, players=["ann", "bo"]))
    time.sleep(1.1)
    old("prune", "--older-than", "1s", "--yes")
    old.store(chess("after", FOOLS_MATE, players=["ann", "bo"]), chess("open", ["e4"]))
    tombstone = old("tombstone", "before").stdout
    server.stop()
    run("migrate", "--data", server.data, "--store", url)

    with Stateless(tmp_path / "new", url, server.data / "signing-key.pem") as new:
        assert new.cli("tombstone", "before").stdout == tombstone
        time.sleep(1.1)
        assert new.cli.json("prune", "--older-than", "1s", "--yes")[0] == {"match": "after"}
        for match in ("before", "after"):
            refusal("NOT_FOUND", "MATCH_PRUNED", lambda m=match: new.client.create(m))
        assert new.cli.json("verify", "--all")[-1]["tombstones"] == 2
        assert "pg_dump" in new.cli("backup", tmp_path / "backup", status=2).stderr
        assert not (tmp_path / "backup").exists()


def test_a_folder_is_migrated_once_and_only_into_an_empty_database(postgres, url, tmp_path):
    old = Cli("--data", tmp_path / "old")
    old.store(chess("m", ["e4"]))
    old("migrate", "--store", url)
    second = postgres.new_database()
    assert "was migrated" in old("migrate", "--store", second, status=2).stderr

    (tmp_path / "old/MIGRATED").unlink()
    assert "needs an empty database" in old("migrate", "--store", url, status=2).stderr
    old("migrate", "--store", second)


def test_of_two_interrupted_migrations_only_one_can_be_finished(postgres, url, tmp_path):
    old = Cli("--data", tmp_path / "old")
    old.store(chess("m", ["e4"]))
    abandoned = postgres.new_database()
    mark = tmp_path / "old/MIGRATED"
    mark.symlink_to("no/such/folder")  # It stops a copy where the mark is written.
    for database in (abandoned, url):
        assert "MIGRATED" in old("migrate", "--store", database, status=2).stderr
    mark.unlink()

    # This stops it at its last step, after the mark, where it deletes a row.
    sql(url, "CREATE TABLE pinned (key bytea REFERENCES scoresheet.rows)")
    sql(url, "INSERT INTO pinned SELECT key FROM scoresheet.rows")
    old("migrate", "--store", url, status=2)
    assert mark.exists()
    sql(url, "DROP TABLE pinned")

    assert "was migrated" in old("migrate", "--store", abandoned, status=2).stderr
    assert old.json("migrate", "--store", url)[0]["matches"] == 1


def test_a_migrated_folder_refuses_writes_until_its_mark_is_removed(server, url):
    old = Cli("--data", server.data)
    server.stop()
    old.store(chess("m", []))
    run("migrate", "--data", server.data, "--store", "postgres://@/db?host=/nowhere", status=2)
    old.store(chess("after-a-failure", []))
    run("migrate", "--data", server.data, "--store", url)

    server.start()
    with pytest.raises(grpc.RpcError) as refused:
        Client(server.channel).append("m", move(0, 1, "e4"))
    assert refused.value.code() == grpc.StatusCode.FAILED_PRECONDITION
    assert str(server.data / "MIGRATED") in refused.value.details()
    server.stop()
    assert [match["turns"] for match in old.json("matches")] == [0, 0]
    (server.data / "MIGRATED").unlink()
    old.store(chess("m", ["e4"]))


def sampled(url):
    """The values that ANALYZE has copied, in hex."""
    columns = "concat(most_common_vals, histogram_bounds)"
    return sql(url, f"SELECT {columns} FROM pg_stats WHERE schemaname = 'scoresheet'")


def test_an_erased_player_is_not_in_the_planners_statistics(pair, url):
    cli = pair[0].cli
    cli.store(*(chess(f"m{i}", FOOLS_MATE, players=["zebedee", "bo"]) for i in range(3)))
    sql(url, "ANALYZE")
    cli("erase", "zebedee")
    cli("compact")
    assert b"m1".hex() in sampled(url)
    assert b"zebedee".hex() not in sampled(url)


def test_an_erased_player_is_not_in_the_databases_files(postgres, pair, url):
    cli = pair[0].cli
    cli.store(*(chess(f"m{i}", FOOLS_MATE, players=["ann", "bo"]) for i in range(3)))
    # More than the store's next writes would overwrite by chance.
    for i in range(20):
        pair[0].client.SaveProfile(owner="zebedee", game="chess", name=f"{i}", profile=payload({}))
    oid = sql(url, "SELECT oid FROM pg_database WHERE datname = current_database()")

    def files_with_the_name():
        sql(url, "CHECKPOINT")
        files = (postgres.folder / "data/base" / oid).iterdir()
        return [file.name for file in files if b"zebedee" in file.read_bytes()]

    assert files_with_the_name()
    cli("erase", "zebedee")
    assert not files_with_the_name()
    assert len(pair[1].cli.json("matches", "--player", "bo")) == 3


def test_a_database_of_release_0_1_0_opens_whole_and_loses_its_samples(url, tmp_path):
    # That release's `migrate` made it from its store in tests/releases.
    dump = gzip.decompress((ROOT / "tests/e2e/data/postgres-0.1.0.sql.gz").read_bytes())
    subprocess.run(["psql", "-Xq", "-v", "ON_ERROR_STOP=1", url], input=dump, check=True)
    sql(url, "ANALYZE")
    assert b"signing-key/".hex() in sampled(url)
    epoch = sql(url, "SELECT to_hex(epoch) FROM scoresheet.store")
    sql(url, PUBLISH)

    with Stateless(tmp_path / "new", url, make_key(tmp_path)) as new:
        assert b"signing-key/".hex() not in sampled(url)
        then = recorded_answers(ROOT / "tests/releases/0.1.0")
        assert without_new_fields(answers(new.cli), then) == then
        new.cli("end", "swapped", "--reason", "declared")
        new.cli("verify", "--all")
        old_cursor = f"0~f{epoch}-1-1"
        assert list(new.client.StreamFeed(cursor=old_cursor))[-1].items[-1].match == "swapped"


def test_every_table_has_a_primary_key_so_a_published_database_takes_writes(pair, url):
    sql(url, PUBLISH)
    pair[0].cli.store(chess("m", FOOLS_MATE))
    keyless = """SELECT relname FROM pg_class
        WHERE relnamespace = 'scoresheet'::regnamespace AND relkind = 'r'
        AND oid NOT IN (SELECT conrelid FROM pg_constraint WHERE contype = 'p')"""
    assert sql(url, keyless) == ""


def test_a_deleted_tombstone_fails_verification(pair, url):
    cli = pair[0].cli
    cli.store(chess("m", FOOLS_MATE), chess("open", ["e4"]))
    before = {"seconds": int(time.time()) + 2}
    assert list(pair[0].client.Prune(before=before))[-1].pruned == 1
    sql(url, r"DELETE FROM scoresheet.rows WHERE key = '\x0e'::bytea || 'm'")
    failure, _ = cli.json("verify", "--all", status=1)
    assert (failure["match"], "tombstone is missing" in failure["reason"]) == ("m", True)


def test_a_match_deleted_by_hand_fails_verification(pair, url):
    cli = pair[0].cli
    cli.store(chess("m", FOOLS_MATE), chess("open", ["e4"]))
    sql(url, "DELETE FROM scoresheet.matches WHERE match = 'm'")
    assert cli.json("verify", "--all", status=1)[0]["match"] == "m"
    sql(url, "DELETE FROM scoresheet.heads WHERE match = 'm'")
    assert "has made 2 matches" in cli("verify", "--all", status=1).stderr


def test_a_server_says_why_it_cannot_start(url, tmp_path):
    serve = ["serve", "--listen", "127.0.0.1:0", "--http", "off"]
    absent = f"postgres://scoresheet:hunter2@/db?host={tmp_path}"
    for options, cause in [
        ([], "--data"),
        (["--store", url], "--signing-key"),
        (["--store", url, "--data", tmp_path], "--data"),
        (["--store", absent, "--signing-key", "key.pem"], "No such file or directory"),
    ]:
        said = run(*serve, *options, status=2).stderr
        assert (cause in said, "hunter2" in said) == (True, False), said
