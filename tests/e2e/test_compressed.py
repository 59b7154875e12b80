"""Compressed files are read as what they hold, under the same limits."""

import bz2
import gzip
import io
import lzma
import subprocess
import tarfile
import zipfile

import pytest
from cli import FOOLS_MATE, Cli, chess, jsonl, run
from harness import PROGRAM, ROOT

PGN = b'[White "ann"]\n\n1. e4 e5 1-0\n\n[White "bo"]\n\n1. d4 0-1\n'


@pytest.fixture
def cli(server):
    return Cli("--server", server.address)


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def tarred(content):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        member = tarfile.TarInfo("games")
        member.size = len(content)
        archive.addfile(member, io.BytesIO(content))
    return packed.getvalue()


def zstd(content):
    """A frame of one uncompressed block (RFC 8878)."""
    size = len(content)
    return b"\x28\xb5\x2f\xfd\x20" + bytes([size]) + (size << 3 | 1).to_bytes(3, "little") + content


PACKERS = {
    "gz": gzip.compress,
    "joined.gz": lambda content: gzip.compress(content[:9]) + gzip.compress(content[9:]),
    "bz2": bz2.compress,
    "xz": lzma.compress,
    "zst": zstd,
    # pzstd starts with a frame to skip.
    "parallel.zst": lambda content: b"\x50\x2a\x4d\x18\x04\0\0\0\0\0\0\0" + zstd(content),
    "zip": lambda content: zipped({"games": content}),
    "tar.gz": tarred,
}


@pytest.mark.parametrize(
    "content", [PGN, jsonl(chess("m", FOOLS_MATE)).encode()], ids=["pgn", "jsonl"]
)
def test_each_format_gives_the_plain_files_matches(cli, tmp_path, content):
    plain = cli.json("import", "-", input=content.decode())
    for extension, pack in PACKERS.items():
        path = tmp_path / f"games.{extension}"
        path.write_bytes(pack(content))
        assert cli.json("import", path) == [row | {"duplicate": True} for row in plain], extension


def test_a_pipe_may_be_compressed(cli):
    command = [PROGRAM, "import", "-", *cli.where]
    subprocess.run(command, input=zipped({"a": PGN}), capture_output=True, check=True)
    assert len(cli.json("matches")) == 2


def test_each_member_of_an_archive_is_a_file_of_its_own(cli, tmp_path):
    members = {
        "README": "Our games.",
        "club/": "",
        "__MACOSX/club/._a.pgn": "\0\5\26\7",
        "club/a.pgn": "\n1. e4 e4 *".encode("utf-16"),
        "club/b.jsonl": jsonl(chess("m", FOOLS_MATE)),
    }
    (tmp_path / "all.zip").write_bytes(zipped(members))
    said = cli("import", tmp_path / "all.zip", status=1).stderr
    assert "all.zip: README: it holds no PGN game" in said
    assert "all.zip: club/a.pgn: line 2, move 1... e4" in said
    assert "MACOSX" not in said
    assert [match["match"] for match in cli.json("matches")] == ["m"]


@pytest.mark.parametrize("extension", ["gz", "bz2", "xz", "zst", "zip"])
def test_a_download_that_was_cut_short_stores_no_part_of_a_game(cli, tmp_path, extension):
    path = tmp_path / "games"
    path.write_bytes(
        PACKERS[extension](b"1. e4 e5 2. Nf3 Nc6 3. Bb5 a6 4. Ba4 Nf6 5. O-O Be7 *")[:45]
    )
    assert "cannot be unpacked" in cli("import", path, status=1).stderr
    assert cli.json("matches") == []


@pytest.mark.parametrize("extension", ["gz", "zip"])
def test_a_file_that_fails_its_checksum_stores_nothing(cli, tmp_path, extension):
    games = b"".join(b'[White "ann %d"]\n\n1. e4 1-0\n\n' % i for i in range(9000))
    path = tmp_path / "games"
    if extension == "gz":
        path.write_bytes(gzip.compress(games, compresslevel=0))
    else:
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr("games", games)
    path.write_bytes(path.read_bytes().replace(b'"ann 1"', b'"bob 1"'))
    assert "cannot be unpacked" in cli("import", path, status=1).stderr
    command = [PROGRAM, "import", "-", *cli.where]
    piped = subprocess.run(command, input=path.read_bytes(), capture_output=True, check=False)
    assert (piped.returncode, b"cannot be unpacked" in piped.stderr) == (1, True)
    assert cli.json("matches") == []


def test_the_checksum_of_a_gzip_counts_however_well_it_packs(cli, tmp_path):
    events = [{"seat": 0, "action": {"data": "x" * 60_000}}] * 100
    packed = bytearray(gzip.compress(jsonl([{"game": "log-only"}, *events]).encode()))
    packed[-8] ^= 1
    (tmp_path / "games").write_bytes(packed)
    assert "cannot be unpacked" in cli("import", tmp_path / "games", status=1).stderr
    assert cli.json("matches") == []


def test_a_file_that_packs_too_well_to_be_tested_stores_nothing(cli, tmp_path):
    (tmp_path / "games").write_bytes(bz2.compress(PGN + b"\n" * 2**21))
    assert "more than 200 times its size" in cli("import", tmp_path / "games", status=1).stderr
    assert cli.json("matches") == []


def test_members_keep_their_accents(cli, tmp_path):
    members = {"Zoë.pgn": "1. e4 e4 *", "__MACOSX/._Zoë.pgn": "\0\5\26\7"}
    (tmp_path / "all.zip").write_bytes(zipped(members))
    said = cli("import", tmp_path / "all.zip", status=1).stderr
    assert "all.zip: Zoë.pgn: line 1" in said
    assert "binary" not in said


def test_an_export_is_not_named_as_if_it_were_compressed(cli, tmp_path):
    cli.store(chess("m", FOOLS_MATE))
    assert "not compressed" in cli("export", "m", "-o", tmp_path / "m.pgn.gz", status=2).stderr


def test_limits_count_what_is_unpacked(cli, tmp_path):
    path = tmp_path / "large.gz"
    path.write_bytes(gzip.compress(b'{"game":"chess"' + b" " * (17 << 20) + b"}\n", 1))
    assert "may have at most" in cli("profile", "validate", "chess", path, status=1).stderr
    path.write_bytes(gzip.compress(b'{"game":"chess"}\n' + b" " * (17 << 20) + b"\n", 1))
    assert "at most 16 MiB" in cli.json("import", path, status=1)[0]["error"]


def test_a_script_may_be_compressed_but_must_be_alone(tmp_path):
    nim, path = ROOT / "examples/lua/nim.lua", tmp_path / "nim.lua.zip"
    path.write_bytes(zipped({"nim.lua": nim.read_bytes()}))
    plain, packed = (run("rules", "check", file, "--matches", 1).stdout for file in (nim, path))
    assert plain == packed
    path.write_bytes(zipped({"nim.lua": nim.read_bytes(), "other.lua": "return {}"}))
    assert "several files" in run("rules", "check", path, status=1).stderr
