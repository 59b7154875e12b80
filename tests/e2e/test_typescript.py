"""Rules in TypeScript and WebAssembly, from `scoresheet-rules build` to a case file."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from cli import Cli, run
from client import AUDITOR, act, move, refusal
from harness import ROOT
from npm import BUILD, EXAMPLES, build, node_lines
from pages import follow_page

DATA = ROOT / "tests/e2e/data"


@pytest.fixture
def cli(server):
    return Cli("--server", server.address)


def test_the_tutorial_does_what_it_says(tmp_path, monkeypatch):
    monkeypatch.setenv("PACKAGES", str(BUILD / "packages"))
    follow_page("guides/tutorial.md", tmp_path)
    types = ["--noEmit", "--strict", "--module", "nodenext", "--target", "es2022", "pig.ts"]
    subprocess.run([ROOT / "node_modules/.bin/tsc", *types], cwd=tmp_path, check=True)


@pytest.mark.parametrize(("game", "matches"), [("nim", 1000), ("plunder", 60)])
def test_node_and_the_server_agree_at_every_turn(cli, client, tmp_path, game, matches):
    cli("rules", "add", EXAMPLES / f"{game}.js", "--no-check")
    played = node_lines(DATA / "offline.js", tmp_path, EXAMPLES / f"{game}.js", matches)
    stored = cli.json("import", "-", input="".join(match["file"] for match in played))
    assert {match["outcome"]["reason"] for match in played} >= {"RULES"}
    for match, line in zip(played, stored, strict=True):
        assert line["outcome"].get("winners", []) == match["outcome"]["winners"]
        assert line["turns"] == max(map(int, match["states"]))
        for turn, state in match["states"].items():
            found = client.GetState(match=line["match"], turn=int(turn), viewer=AUDITOR)
            assert json.loads(found.state.json) == state, (line["match"], turn)


def test_a_thousand_runs_of_a_challenge_upload_with_the_score_that_node_saw(cli, tmp_path):
    cli("rules", "add", DATA / "quirks.js")
    (tmp_path / "setup").write_text('{"zed": 1, "é": [1, null], "2": {}}')
    (tmp_path / "profile").write_text('{"drops": {"m": 5, "1": 6}}')
    options = [f"--{name}={tmp_path / name}" for name in ("setup", "profile")]
    options += ["--game=quirks", "--any-seed", "--score=total.score"]
    (terms,) = cli.json("challenge", "create", "daily", *options)

    played = node_lines(DATA / "offline.js", tmp_path, DATA / "quirks.js", 1000, json.dumps(terms))
    seen = [[*run["states"].values()][-1]["total"]["score"] for run in played]
    assert len(set(seen)) > 900
    stored = cli.json("import", "-", input="".join(run["file"] for run in played))
    # The server holds a resigned run to its `expect` too, but gives it no place.
    ranked = [None if "RESIGNED" in run["file"] else n for run, n in zip(played, seen, strict=True)]
    assert [line.get("score") for line in stored] == ranked
    places = sorted((score for score in ranked if score is not None), reverse=True)
    assert [line["score"] for line in cli.json("leaderboard", "daily")] == places


def test_only_a_saved_run_is_resumed(tmp_path):
    (tmp_path / "resume.js").write_text("""
        import { Run } from "scoresheet/rules";
        for (const text of ["{}", "null", "[]", '{"terms":{"seed":"s"}}']) {
          try { Run.resume({}, text, { version: "v" }); }
          catch (error) { console.log(JSON.stringify(error.message)); }
        }""")
    assert node_lines(tmp_path / "resume.js", tmp_path) == ["the text is not a saved run"] * 4


def test_prediction_gives_the_next_state_unless_it_rolls(tmp_path):
    (tmp_path / "predict.js").write_text("""
        import { loadRules, predict, Refusal } from "scoresheet/rules";
        const { rules } = await loadRules(`export default { profile: { step: 1 },
        apply(state, seat, action, ctx) {
          if (seat) throw new Error("wait");
          state.at += action.roll ? Math.random() : ctx.profile.step;
          try { if (action.slyly) ctx.random("die", 6); } catch {}
        } };`);
        const show = (value) => console.log(JSON.stringify(value ?? null));
        const view = { at: 1 };
        show(predict(rules, view, 0, {}, { profile: { step: 4 } }).state);
        show(predict(rules, view, 0, { roll: true }));
        show(predict(rules, view, 0, { slyly: true }));
        try { predict(rules, view, 1, {}); } catch (e) { show([e instanceof Refusal, e.message]); }
        show([view, Math.random() !== Math.random(), Date.now() > 0]);""")
    assert node_lines(tmp_path / "predict.js", tmp_path) == [
        {"at": 5},
        None,
        None,
        [True, "wait"],
        [{"at": 1}, True, True],
    ]


KEEPER = """
    const { random } = globalThis.Math, { now } = Date, Kept = Date;  // As lodash does.
    var Symbol = globalThis.Symbol;  // And so does this.
    const atLoad = [Math.random(), Math.random(), Date.now()];
    class Stamp extends Date { day() { return this.getUTCDate(); } }
    export default { name: "keeper", seats: 1, apply(state) { state.roll = random(); }, init() {
      class Late extends Date { one() { return 1; } }
      const times = [now(), Kept.now(), +new Kept(), +new Stamp(), Date.parse(Date())];
      const kinds = [new Stamp().day(), new Late(5).one(), new Kept().constructor === Date];
      return { atLoad, symbol: typeof Symbol, roll: random(), times, kinds };
    } };"""
PACKAGE_IMPORT = 'import { Run, loadRules, predict } from "scoresheet/rules";'
LOAD = "const { rules } = await loadRules(readFileSync(process.argv[2] + '/%s', 'utf8'));"


@pytest.mark.parametrize(
    "imports",
    [
        PACKAGE_IMPORT + 'import rules from "./built.mjs";',
        'import rules from "./built.mjs";' + PACKAGE_IMPORT,
        PACKAGE_IMPORT + "const rules = (await import(process.argv[2] + '/built.mjs')).default;",
        PACKAGE_IMPORT + LOAD % "built.mjs",
        PACKAGE_IMPORT + LOAD % "source.js",
    ],
    ids=["after", "before", "dynamic", "loaded", "loaded unbuilt"],
)
def test_rules_that_keep_the_dice_and_the_clock_agree_with_the_server(tmp_path, imports):
    (tmp_path / "source.js").write_text(KEEPER)
    build(tmp_path / "source.js", tmp_path / "built.mjs")
    cli = Cli("--data", tmp_path / "store")
    cli("rules", "add", tmp_path / "built.mjs", "--no-check")
    cli.store([{"game": "keeper", "match": "m", "seed": "s"}])
    (tmp_path / "play.js").write_text(f"""import {{ readFileSync }} from "node:fs"; {imports}
        const own = [Math.random, Date].map(String).every((text) => text.includes("[native code]"));
        const {{ state }} = new Run(rules, {{ seed: "s" }});
        const predicted = predict(rules, state, 0, {{}});
        console.log(JSON.stringify([state, predicted, own, Date.now() > 0]));""")
    (stored,) = cli.json("state", "m")
    assert node_lines(tmp_path / "play.js", tmp_path, tmp_path) == [
        [stored["state"], None, True, True]
    ]


def test_a_device_refuses_what_it_could_not_play_as_the_server_does(tmp_path):
    (tmp_path / "source.js").write_text(KEEPER)
    (tmp_path / "broken.js").write_text('throw new Error("broken"); export default {};')
    build(tmp_path / "broken.js", tmp_path / "built.mjs")
    (tmp_path / "play.js").write_text("""
        import { Run, loadRules, predict } from "scoresheet/rules";
        import source from "./source.js";
        const { rules } = await loadRules(`export default { init: () => ({ board: [[1]] }),
          apply(state, seat, { key }) { state.board[0][key] = 4; } };`);
        for (const call of [
          () => new Run(source, { seed: "s" }),
          () => predict(source, {}, 0, {}),
          () => new Run(rules, { seed: "s" }).act({ key: -1 }),
          () => predict(rules, { board: [[]] }, 0, { key: "ann" }),
          () => import(process.argv[2] + "/built.mjs"),
        ]) {
          try { await call(); } catch (error) { console.log(JSON.stringify(error.message)); }
        }
        console.log(Date.now() > 0);""")
    by_run, by_predict, *rest = node_lines(tmp_path / "play.js", tmp_path, tmp_path)
    assert "`scoresheet-rules build`" in by_run
    assert by_predict == by_run
    assert rest == [
        'state.board[0]["-1"] is a property of an array, which JSON would lose',
        'state.board[0]["ann"] is a property of an array, which JSON would lose',
        "broken",
        True,
    ]


def test_a_fault_names_the_studios_file_and_line_even_from_inside_a_library(tmp_path):
    (tmp_path / "node_modules").symlink_to(ROOT / "node_modules")
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts/draw.ts").write_text(
        'import { sha256 } from "@noble/hashes/sha2.js";\n\ninterface Card { id: string }\n'
        "export function draw(card: Card, how: string) {\n"
        '  if (how === "hash") return sha256.create().update(card.id).digest()[0];\n'
        '  if (how === "read") return (card as any).face.name;\n'
        '  if (how === "library") return sha256.create().update.call(undefined, card.id);\n'
        "}\n"
    )
    (tmp_path / "game.ts").write_text(
        'import { draw } from "./parts/draw";\nexport default { name: "g", init: () => ({}),\n'
        '  apply(state, seat, { how }) { state.v = draw({ id: "abc" }, how); } };\n'
    )
    printed = build("game.ts", "out/g.js", cwd=tmp_path).stdout
    assert printed == build(tmp_path / "game.ts", "g.js", cwd=tmp_path / "parts").stdout.replace(
        "g.js", "out/g.js"
    )
    cli = Cli("--data", tmp_path / "store")
    (added,) = cli.json("rules", "add", tmp_path / "out/g.js")
    assert added["version"] in printed

    def play(how, status):
        return cli.store([{"game": "g", "match": how}, {"action": {"how": how}}], status=status)

    play("hash", 0)
    assert '"v":186' in cli("state", "hash").stdout  # SHA-256 of "abc" starts with ba.
    assert "in apply at parts/draw.ts:6: TypeError" in json.dumps(play("read", 1))
    assert "in apply at parts/draw.ts:7: TypeError" in json.dumps(play("library", 1))


def test_bad_files_are_refused_with_what_to_do(tmp_path):
    source = tmp_path / "game.ts"
    source.write_text('import fs from "node:fs";\nexport default { fs };\n')
    assert "game.ts:1" in build(source, tmp_path / "g.js", status=1).stderr
    assert not (tmp_path / "g.js").exists()
    assert "there is no file" in build(tmp_path / "gone.ts", "g.js", status=2).stderr
    assert "scoresheet-rules build" in run("rules", "check", source, status=1).stderr
    plain = source.rename(tmp_path / "game.js")
    assert "overwrite the source" in build(plain, plain, status=2).stderr


@pytest.mark.parametrize("file", ["nim.js", "nim.wasm"])
def test_such_a_game_gets_everything(server, cli, client, tmp_path, file):
    (added,) = cli.json("rules", "add", EXAMPLES / file)
    cli("simulate", "nim", "--matches=20")
    lines = [{"game": "nim", "match": "m", "setup": {"pile": 4}, "players": ["ann", "bo"]}]
    lines += [{"action": {"take": 3}, "client_view": {"pile": 2, "to_move": 1}}]
    cli.store([*lines, {"seat": 1, "action": {"take": 1}}])

    assert [effect["value"] for effect in cli.json("effects", "--match=m")] == [3, 1]
    assert cli.json("stats", "--game=nim")[0]["matches"] == 1
    assert "pile" in cli("desync", "m", status=1).stdout
    cli("fork", "m", "--turn=1", "--id=f")
    client.append("f", act(1, 1, {"take": 1}))
    other = tmp_path / "other.js"
    other.write_text((EXAMPLES / "nim.js").read_text().replace("winners: [seat]", "winners: []"))
    assert "draw" in cli("preview", "--match=m", "--rules", other, status=1).stdout
    cli("preview", "--match=m", "--rules", EXAMPLES / file)
    cli("simulate", "nim", "--matches=5", "--compare", other)

    case, key = tmp_path / "m.case", tmp_path / "key.pem"
    cli("case", "export", "m", "--output", case, "--force")
    key.write_text(cli("key").stdout)
    server.restart()
    Cli("--server", server.address)("verify", "--all")
    assert added["version"] in case.read_text()
    run("case", "verify", case, "--key", key)
    outsider = [sys.executable, ROOT / "examples/evidence/check_case.py", case, key]
    subprocess.run(outsider, check=True)


def test_a_version_runs_only_in_its_own_language(cli):
    (added,) = cli.json("rules", "add", ROOT / "examples/lua/nim.lua")
    (line,) = cli.store([{"game": "nim", "version": added["version"][:-1] + "3"}], status=1)
    assert "runs in sandbox 2" in json.dumps(line)


def test_other_matches_play_on_beside_a_runaway(cli, client, tmp_path):
    (tmp_path / "loop.js").write_text(
        'export default { name: "loop", init: () => ({}), apply() {\nfor (;;) Math.abs(1); } }'
    )
    cli("rules", "add", tmp_path / "loop.js")
    client.create("loop", "loop")
    with ThreadPoolExecutor() as pool:
        looping = pool.submit(
            refusal,
            "FAILED_PRECONDITION",
            "SCRIPT_FAULT",
            lambda: client.append("loop", act(0, 1, {})),
        )
        moves = 0
        while not looping.done():
            client.create(f"chess{moves}")
            client.append(f"chess{moves}", move(0, 1, "e4"))
            moves += 1
    assert moves > 1
    assert "it ran past its" in looping.result().message


def test_bots_do_not_store_empty_matches_of_a_script_without_legal_actions(tmp_path):
    cli, script = Cli("--data", tmp_path / "store"), tmp_path / "mute.js"
    script.write_text('export default { name: "mute", init: () => ({}), apply() {} };')
    assert "cannot play it" in cli("rules", "add", script).stderr
    assert "lists no legal actions" in cli("simulate", "mute", status=1).stderr
    assert cli.json("matches") == []
