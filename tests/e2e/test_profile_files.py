"""A profile as people save it gives the clean file's result, or a message that names the cause."""

import gzip
import json

import pytest
from cli import Cli

CLEAN = json.dumps({"name": "Café", "presets": ["short-range"]}, indent=2, ensure_ascii=False)

SAME = {
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "CRLF and blank lines": ("\n" + CLEAN + "\n\n").replace("\n", "\r\n").encode(),
    "UTF-16": CLEAN.encode("utf-16"),
    "gzip": gzip.compress(CLEAN.encode()),
    "UTF-32": CLEAN.encode("utf-32"),
}
REFUSED = {
    "line 2 is not UTF-8": CLEAN.encode("cp1252"),
    "no byte order mark": CLEAN.encode("utf-16-be"),
    "line 6 is not UTF-8": CLEAN.encode("utf-16")[:-1],
    "cannot be unpacked": gzip.compress(CLEAN.encode())[:30],
    "no comments": b"// Ours.\n" + CLEAN.encode(),
    "Markdown fence": f"```json\n{CLEAN}\n```".encode(),
    "no NaN": b'{"name": NaN}',
    "straight double quotes": CLEAN.replace('"', "'").encode(),
    "empty": b"\r\n",
    "PRESETS": CLEAN.replace("presets", "PRESETS").encode(),
    "not valid JSON at byte": CLEAN.replace('"short-range"', "“short-range”").encode(),
}


def save(folder, content, status=0):
    """Puts it in the library, and gives what is then there, or the refusal."""
    path = folder / "profile.json"
    path.write_bytes(content)
    cli = Cli("--data", folder / "data")
    done = cli("profile", "save", "chess", path, "--name", "p", status=status)
    return done.stderr if status else cli("profile", "show", "p").stdout


@pytest.mark.parametrize("form", SAME)
def test_another_way_to_save_it_gives_the_same_profile(tmp_path, form):
    assert json.loads(save(tmp_path, SAME[form])).items() >= json.loads(CLEAN).items()


@pytest.mark.parametrize("cause", REFUSED)
def test_what_cannot_be_read_is_refused_with_its_cause(tmp_path, cause):
    assert cause in save(tmp_path, REFUSED[cause], status=1)


def test_a_full_library_loses_nothing_unless_told_to_evict(server):
    cli = Cli("--server", server.address)
    save = ["profile", "save", "chess", "-", "--name"]
    for number in range(20):
        cli(*save, f"p{number}", input="{}")
    assert "at most 20 profiles" in cli(*save, "more", input="{}", status=1).stderr
    assert cli.json(*save, "more", "--evict", input="{}")[0]["evicted"] == "p0"
