"""deploy/Dockerfile, carried out in a folder instead of a container."""

import os
import re
import shlex
import shutil
from dataclasses import dataclass, field
from pathlib import Path

from .processes import run

REPOSITORY = Path(__file__).resolve().parents[2]
DEPLOY = REPOSITORY / "deploy"


def instructions():
    text = (DEPLOY / "Dockerfile").read_text().replace("\\\n", " ")
    lines = [line for line in text.splitlines() if line and not line.startswith("#")]
    return [tuple(line.split(maxsplit=1)) for line in lines]


@dataclass
class Image:
    root: Path
    workdir: Path | None = None
    environment: dict = field(default_factory=dict)

    def inside(self, text):
        return re.sub(r"/(opt|var/lib)/bancada", lambda found: f"{self.root}{found[0]}", text)

    def build(self):
        for verb, rest in instructions():
            self.follow(verb, self.inside(rest))
        return self

    def follow(self, verb, rest):
        if verb == "ENV":
            pairs = (pair.split("=", 1) for pair in shlex.split(rest))
            self.environment |= {name: os.path.expandvars(value) for name, value in pairs}
        elif verb == "WORKDIR":
            self.workdir = Path(rest)
            self.workdir.mkdir(parents=True, exist_ok=True)
        elif verb == "COPY":
            *sources, target = rest.split()
            for source in sources:
                _copy(REPOSITORY / source, self.workdir / target)
        elif verb == "RUN":
            if not rest.startswith("useradd"):  # It would change this machine's users.
                run(["sh", "-c", rest], cwd=self.workdir, env=os.environ | self.environment)
        else:
            assert verb in ("FROM", "USER"), f"{verb} is not carried out here"


def _copy(source, folder):
    if source.is_dir():
        shutil.copytree(source, folder, symlinks=True, ignore=shutil.ignore_patterns("__pycache__"))
    else:
        folder.mkdir(exist_ok=True)
        shutil.copy(source, folder)
