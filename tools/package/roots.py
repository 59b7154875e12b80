"""Fresh Debian 12 systems in scratch folders, and commands inside them. It needs root."""

import os
import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path

# How this machine reaches its package mirrors.
PASSED_ON = ("http_proxy", "https_proxy", "no_proxy", "npm_config_registry", "PIP_INDEX_URL")
TRUSTING = ("NODE_EXTRA_CA_CERTS", "PIP_CERT", "CARGO_HTTP_CAINFO")
# Not at their own path, which may be one that Debian's ca-certificates writes over.
EXTRA_CERTIFICATES = "/etc/host-certificates.pem"
MOUNTS = {"proc": "/proc", "devpts": "/dev/pts", "tmpfs": "/dev/shm"}


def run(*command: str | Path) -> None:
    subprocess.run(command, check=True, stdin=subprocess.DEVNULL)


@dataclass
class Root:
    path: Path

    @classmethod
    def bootstrap(cls, path: Path) -> "Root":
        run("debootstrap", "--variant=minbase", "bookworm", path)
        (path / "etc/hosts").write_text("127.0.0.1 localhost\n::1 localhost\n")
        # Debian's installer and its images add the security updates, and debootstrap does not.
        release = (path / "etc/apt/sources.list").read_text()
        security = release.replace(" bookworm ", "-security bookworm-security ")
        (path / "etc/apt/sources.list.d/security.list").write_text(security)
        root = cls(path)
        if certificates := os.environ.get("NODE_EXTRA_CA_CERTS"):
            run("install", "-D", "-m", "644", certificates, root.at(EXTRA_CERTIFICATES))
        return root

    def copy(self, name: str) -> "Root":
        run("cp", "-a", self.path, self.path.with_name(name))
        return Root(self.path.with_name(name))

    def at(self, path: str) -> Path:
        return self.path / path.lstrip("/")

    def shell(self, script: str, *, user: str = "0:0", offline: bool = False) -> None:
        """Its mounts and processes end with it. Offline, it has a loopback of its own."""
        print(f"== {self.path.name}: {script}", flush=True)
        setup = ["ip link set lo up"] if offline else []
        for kind, place in MOUNTS.items():
            setup.append(shlex.join(["mount", "-t", kind, kind, str(self.at(place))]))
        variables = ["PATH=/usr/sbin:/usr/bin:/sbin:/bin", "HOME=/root", "LANG=C.UTF-8"]
        variables += [f"{name}={os.environ[name]}" for name in PASSED_ON if name in os.environ]
        if self.at(EXTRA_CERTIFICATES).exists():
            variables += [f"{name}={EXTRA_CERTIFICATES}" for name in TRUSTING]
        enter = ["chroot", f"--userspec={user}", str(self.path), "env", "-i", *variables]
        inner = " && ".join([*setup, shlex.join([*enter, "sh", "-ec", script])])
        apart = ["--mount", "--pid", "--kill-child", *(["--net"] if offline else [])]
        run("unshare", *apart, "sh", "-c", inner)

    def boot(self, script: Path) -> None:
        """Starts its systemd, with a loopback of its own, runs the script, and shuts it down."""
        print(f"== {self.path.name}, booted: {script.name}", flush=True)
        run("install", script, self.at("root"))
        # These two let it run on a host without systemd.
        nspawn = ["systemd-nspawn", "--register=no", "--keep-unit", "--private-network"]
        options = [f"systemd.run=/root/{script.name}", "systemd.show_status=no"]
        run(*nspawn, "--directory", self.path, "--boot", *options)
