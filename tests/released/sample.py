"""Unpacks the sample that 0.1.0 wrote, so that no test works on the sample itself."""

import os
import subprocess
import sys
from pathlib import Path

SAMPLE = Path(__file__).with_name("0.1.0")


def git(folder, *arguments, stdin=None):
    identity = ("-c", "user.name=Tests", "-c", "user.email=tests@example.invalid")
    environment = {**os.environ, "GIT_CONFIG_GLOBAL": os.devnull}
    command = ["git", *identity, *arguments]
    subprocess.run(command, cwd=folder, input=stdin, env=environment, check=True)


def unpack_project(folder):
    """Makes `folder` a repository with the project's whole history, on its main branch."""
    folder.mkdir(exist_ok=True)
    git(folder, "init", "--quiet", "--initial-branch=main")
    git(folder, "fast-import", "--quiet", stdin=(SAMPLE / "project.fast-export").read_bytes())
    git(folder, "reset", "--quiet", "--hard")
    return folder


def portside(project, *arguments, status=0):
    """Runs the command as a user does, and gives what it printed."""
    command = [sys.executable, "-m", "portside", *arguments]
    done = subprocess.run(command, cwd=project, capture_output=True, encoding="utf-8")
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout
