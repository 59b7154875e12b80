"""Tries the ways to install Scoresheet, each in a fresh Debian 12 root that it then deletes."""

import argparse
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from dockerfile import follow, read_stages
from roots import Root, run

CHECKOUT = Path(__file__).resolve().parents[2]
BUNDLER = CHECKOUT / "build/tools/sdk/npm/dist/bundler/main.js"
APT_INSTALL = (
    "apt-get update -qq; DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends"
)
KEYS = "/etc/scoresheet/keys"
CCACHE = "root/.cache/ccache"


def serving(command: str, health_check: str, work: str) -> str:
    """A script that starts a server, waits until it is healthy, uses it, and stops it."""
    return f"""
        test "$(id -u)" != 0
        if {health_check}; then exit 1; fi
        {command} & server=$!
        for attempt in $(seq 60); do {health_check} && break; sleep 1; done
        {health_check}
        {work}
        scoresheet simulate chess --matches 3 --quiet
        scoresheet verify --all
        kill $server
        wait $server"""


def signing_in(key: str) -> str:
    """A script that checks that the server wants a token, and then gets one."""
    return f"""
        if scoresheet matches; then exit 1; fi
        SCORESHEET_TOKEN=$(scoresheet token --key {KEYS}/{key} --role admin --subject check)
        export SCORESHEET_TOKEN"""


def check_package(root: Root, packages: Path) -> None:
    run("cp", *packages.glob("scoresheet_*.deb"), root.at("root"))
    root.shell(f"{APT_INSTALL} /root/scoresheet_*.deb")
    run(CHECKOUT / "tools/run", "sdk")
    game = CHECKOUT / "examples/typescript/plunder.ts"
    run("node", BUNDLER, "build", game, "-o", root.at("root/plunder.js"))
    run("cp", CHECKOUT / "tests/goldens/probe.wasm", root.at("root"))
    root.shell("scoresheet demo", user="nobody:nogroup", offline=True)
    root.shell(f"{APT_INSTALL} postgresql-15 systemd")
    root.boot(Path(__file__).with_name("check_service.sh"))


def check_sdk(root: Root, packages: Path) -> None:
    run("cp", "-r", *packages.glob("*-dev_*.deb"), CHECKOUT / "examples/cpp", root.at("tmp"))
    root.shell(f"{APT_INSTALL} /tmp/*-dev_*.deb cmake g++ make")
    build = "cd /tmp/cpp; cmake -B build; cmake --build build; build/pig-conformance"
    root.shell(f"{build}; build/pig-server simulate pig --quiet --data store", offline=True)


def check_image(root: Root, build_stage: Path) -> None:
    image = follow(read_stages(CHECKOUT / "docker/Dockerfile")[-1], root, build_stage)
    keys = root.at(KEYS)
    keys.mkdir(parents=True)  # It fails if the image holds a key.
    (keys / "first.secret").write_text(os.urandom(32).hex())
    command = shlex.join(image.entrypoint + image.arguments)
    script = serving(command, shlex.join(image.health_check), signing_in("first.secret"))
    # As compose.yaml runs it.
    root.shell(f"export SCORESHEET_PLAINTEXT=true{script}", user=image.user, offline=True)

    # As compose.cluster.yaml hands it a signing key.
    cluster = (CHECKOUT / "docker/compose.cluster.yaml").read_text()
    (copy_key,) = re.findall(r"entrypoint: (.*)", cluster)
    (key,) = re.findall(r"--signing-key (\S+)", cluster)
    make_key = "openssl genpkey -algorithm ed25519 -out /srv/signing-key.pem"
    root.shell(f"{make_key}; {shlex.join(json.loads(copy_key))}")
    root.shell(f"openssl pkey -noout -in {key}", user=image.user)


def build_from_clone(base: Root, url: str) -> Path:
    """Runs the README's two commands, and the Dockerfile's first stage. Returns its root."""
    readme = base.copy("readme")
    run("git", "clone", "--no-hardlinks", url, readme.at("src"))
    context = base.path.with_name("context")
    run("cp", "-r", readme.at("src"), context)
    readme.shell("cd /src; tools/run demo")
    readme.shell("cd /src; tools/run test")

    stage = base.copy("build-stage")
    stage.at(CCACHE).parent.mkdir()
    run("mv", readme.at(CCACHE), stage.at(CCACHE))  # One cold build is enough.
    follow(read_stages(context / "docker/Dockerfile")[0], stage, context)
    return stage.path


def check_all(scratch: Path, options: argparse.Namespace) -> None:
    base = Root.bootstrap(scratch / "base")
    stage = build_from_clone(base, options.clone) if options.clone else scratch / "no-build"
    packages = stage / "src/build/packages"
    if not options.clone:
        packages.parent.mkdir(parents=True)
        packages.symlink_to(options.packages.resolve())
    check_package(base.copy("package"), packages)
    check_image(base.copy("image"), stage)
    if options.sdk:
        check_sdk(base.copy("sdk"), packages)


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/run fresh-root", description=__doc__)
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--packages", type=Path, metavar="DIR", help="use these .deb files")
    source.add_argument("--clone", metavar="URL", help="build and test a clone, in a fresh root")
    parser.add_argument("--sdk", action="store_true", help="also build examples/cpp there")
    options = parser.parse_args()
    if os.geteuid() != 0:
        parser.error("debootstrap and chroot need root")
    if options.packages and not any(options.packages.glob("scoresheet_*.deb")):
        parser.error(f"there is no scoresheet_*.deb in {options.packages}")
    try:
        if not options.clone and not options.packages:
            run(CHECKOUT / "tools/run", "package")
            options.packages = CHECKOUT / "build/packages"
        with tempfile.TemporaryDirectory(prefix="scoresheet-roots-") as scratch:
            check_all(Path(scratch), options)
    except subprocess.CalledProcessError as failure:
        sys.exit(f"The step above failed, with status {failure.returncode}.")
    print("Every check in a fresh root passed.")


if __name__ == "__main__":
    main()
