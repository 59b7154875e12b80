"""Follows docker/Dockerfile's own steps in fresh roots, for machines with no container engine."""

import json
from dataclasses import dataclass, field
from pathlib import Path

from roots import Root, run

BASE_IMAGE = "debian:12-slim"
Step = tuple[str, str]


@dataclass
class Image:
    root: Root
    user: str = "0:0"
    health_check: list[str] = field(default_factory=list)
    entrypoint: list[str] = field(default_factory=list)
    arguments: list[str] = field(default_factory=list)


def read_stages(file: Path) -> list[list[Step]]:
    lines = [line for line in file.read_text().splitlines() if line and not line.startswith("#")]
    stages: list[list[Step]] = []
    for line in "\n".join(lines).replace("\\\n", "").splitlines():
        word, rest = line.split(maxsplit=1)
        if word != "FROM":
            stages[-1].append((word, rest))
        elif rest.split()[0] == BASE_IMAGE:
            stages.append([])
        else:
            raise ValueError(f"{file}: a fresh root stands in for {BASE_IMAGE}, not for {rest}")
    return stages


def follow(steps: list[Step], root: Root, source: Path) -> Image:
    """COPY reads from `source`: the context, or the root of the stage that it names."""
    image = Image(root)
    for word, rest in steps:
        if word == "COPY":
            *_, pattern, target = rest.split()
            files = [f"{source}/."] if pattern == "." else map(str, source.glob(pattern[1:]))
            run("cp", "-r", *files, root.at(target))
        elif word == "RUN":
            root.shell(rest, user=image.user)
        elif word == "USER":
            image.user = rest
        elif word == "HEALTHCHECK":
            image.health_check = json.loads(rest.partition(" CMD ")[2])
        elif word == "ENTRYPOINT":
            image.entrypoint = json.loads(rest)
        elif word == "CMD":
            image.arguments = json.loads(rest)
        elif word not in ("EXPOSE", "VOLUME"):
            raise ValueError(f"this check does not know the Dockerfile instruction {word}")
    return image
