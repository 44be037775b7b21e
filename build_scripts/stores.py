"""Install and start PostgreSQL, MongoDB and a Cosmos DB stand-in, and run the tests that need them.

Arguments go to pytest. The servers listen on loopback only, and are stopped afterwards.
"""

import os
import pwd
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from base64 import b64encode
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
INSTALLED = ROOT / "build" / "stores"
COSMOS_SERVER = "@vercel/cosmosdb-server@1.0.1"
HOST = "127.0.0.1"
START_SECONDS = 120


def main(arguments: list[str]) -> int:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))  # So that the servers are stopped.
    with tempfile.TemporaryDirectory(prefix="portside-stores-") as name, ExitStack() as servers:
        data = Path(name)
        data.chmod(0o755)
        addresses = {
            "PORTSIDE_TEST_POSTGRES": servers.enter_context(postgres(data)),
            "PORTSIDE_TEST_MONGO": servers.enter_context(mongo(data)),
        }
        plain, tls = servers.enter_context(cosmos(data))
        addresses |= {"PORTSIDE_TEST_COSMOS": plain, "PORTSIDE_TEST_COSMOS_TLS": tls}
        command = [sys.executable, "-m", "pytest", "tests/server", "-m", "stores", *arguments]
        environment = {**os.environ, **addresses, "PORTSIDE_TEST_STORES": "1"}
        return subprocess.run(command, cwd=ROOT, env=environment).returncode


@contextmanager
def postgres(data: Path) -> Iterator[str]:
    programs = postgres_programs(data)
    home, password, port = data / "postgres", secrets.token_hex(12), free_port()
    home.mkdir()
    (home / "password").write_text(password)
    account: dict[str, Any] = {"cwd": home}
    if os.geteuid() == 0:  # PostgreSQL will not run as root.
        nobody = pwd.getpwnam("nobody")
        account |= {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
        for path in (home, home / "password"):
            os.chown(path, nobody.pw_uid, nobody.pw_gid)
    setup = ["-U", "portside", "--pwfile=password", "-A", "scram-sha-256", "-E", "UTF8"]
    initdb = [str(programs / "initdb"), "-D", "data", "--no-locale", "--no-sync", *setup]
    subprocess.run(initdb, check=True, stdout=subprocess.DEVNULL, **account)
    command = [programs / "postgres", "-D", "data", "-h", HOST, "-p", port, "-k", "", "-F"]
    with server(command, port, data / "postgres.log", **account):
        ready = [str(programs / "pg_isready"), "-q", "-h", HOST, "-p", str(port), "-U", "portside"]
        while subprocess.run(ready).returncode == 1:  # It listens before it has finished starting.
            time.sleep(0.1)
        yield f"postgresql://portside:{password}@{HOST}:{port}/postgres"


def postgres_programs(data: Path) -> Path:
    if debian := sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")):
        return debian[-1].parent
    # It will run as another user, who may be kept out of this checkout, and it cannot be moved.
    open_to_all = all(folder.stat().st_mode & 0o001 for folder in (ROOT, *ROOT.parents))
    folder = INSTALLED if open_to_all or os.geteuid() else data
    return from_conda_forge("postgresql", "initdb", folder).parent


@contextmanager
def mongo(data: Path) -> Iterator[str]:
    home, port = data / "mongo", free_port()
    home.mkdir()
    mongod = from_conda_forge("mongodb", "mongod")
    command = [mongod, "--dbpath", home, "--bind_ip", HOST, "--port", port, "--nounixsocket"]
    with server(command, port, data / "mongo.log"):
        yield f"mongodb://{HOST}:{port}"


@contextmanager
def cosmos(data: Path) -> Iterator[tuple[str, str]]:
    """An address with a key, and one with TLS and no key."""
    prefix, port = INSTALLED / f"cosmos-{COSMOS_SERVER.rpartition('@')[2]}", free_port()
    package, tls_port = prefix / "node_modules" / COSMOS_SERVER.rpartition("@")[0], free_port()
    if not package.exists():
        quiet = ["--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"]
        install("npm", "install", "--prefix", str(prefix), *quiet, COSMOS_SERVER)
    command = ["node", ROOT / "build_scripts/cosmos-stand-in.mjs", package, HOST, port, tls_port]
    with server(command, port, data / "cosmos.log"):
        key = b64encode(secrets.token_bytes(32)).decode()
        yield (
            f"AccountEndpoint=http://{HOST}:{port}/;AccountKey={key};",
            f"AccountEndpoint=https://{HOST}:{tls_port}/",
        )


def from_conda_forge(package: str, program: str, folder: Path = INSTALLED) -> Path:
    prefix = folder / package
    if not (prefix / "bin" / program).exists():
        channel = ["--override-channels", "-c", "conda-forge"]
        install("micromamba", "create", "-y", "-q", "-p", str(prefix), *channel, package)
    return prefix / "bin" / program


def install(tool: str, *arguments: str) -> None:
    if not shutil.which(tool):
        sys.exit(f"Installing {arguments[-1]} needs {tool}, which is not on PATH.")
    print(f"Installing {arguments[-1]}", flush=True)
    if subprocess.run([tool, *arguments]).returncode:
        sys.exit(f"{tool} could not install {arguments[-1]}.")


def free_port() -> int:
    with socket.create_server((HOST, 0)) as listener:
        return int(listener.getsockname()[1])


@contextmanager
def server(command: list[Any], port: int, log: Path, **options: Any) -> Iterator[None]:
    with log.open("w") as output:
        process = subprocess.Popen(list(map(str, command)), stdout=output, stderr=output, **options)
    try:
        deadline = time.monotonic() + START_SECONDS
        while not listening(port):
            if process.poll() is not None or time.monotonic() > deadline:
                sys.exit(f"{command[0]} did not start:\n{log.read_text()[-4000:]}")
            time.sleep(0.1)
        yield
    finally:
        process.send_signal(signal.SIGINT)
        try:
            process.wait(30)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()


def listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
