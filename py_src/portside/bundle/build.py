"""The steps of `portside bundle`, in order."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from packaging.requirements import Requirement

from ..project import Project, ProjectError
from .archives import read_wheel
from .assets import Assets
from .dependencies import WHEELS_FOLDER, Downloader, project_requirements
from .node import Node, Progress
from .output import replacing
from .package import build_client, write_package
from .runtime import Runtime
from .toolchain import Toolchain
from .verify import cases_on_cpython, verify
from .wheels import core_wheel, porter_wheel


@dataclass(frozen=True)
class Summary:
    domains: int
    fixtures: int
    client_bytes: int
    """index.js as it is."""
    first_port_bytes: int
    """What the first old draft downloads, with Brotli."""
    on_demand_bytes: int
    """What is downloaded besides, to explain an invalid draft or for a rarely used module."""


def bundle(project: Project, out: Path, progress: Progress = lambda _: None) -> Summary:
    out = out.resolve()
    if out.is_relative_to(project.package_folder):
        raise ProjectError(f"{out} is inside the porter package: give --out a folder outside it")
    with replacing(out) as folder, ThreadPoolExecutor() as pool:
        cases = cases_on_cpython(project)
        node = Node(progress)
        client = pool.submit(build_client, project, node)
        assets = Assets(folder / "assets")
        # The glue is imported by Node too, which reads from this that it is a module.
        (folder / "package.json").write_text('{"type": "module"}')
        runtime = _build_runtime(project, node, assets, progress)

        fixtures = len(cases) - len(project.chains)
        progress(f"Running {fixtures} golden fixture{'s' * (fixtures != 1)} in the bundle")
        early = pool.submit(assets.compress, runtime.files("lean"), node, progress)
        verify(runtime, cases)
        early.result()

        code = f"const PORTSIDE_MANIFEST = {json.dumps(runtime.manifest)};\n".encode()
        worker = assets.add("worker.js", code + (node.built / "worker.js").read_bytes())["file"]
        lean, full = [worker, *runtime.files("lean")], runtime.files("full")
        assets.keep_only([*lean, *full])
        assets.compress(lean, node, progress)
        (folder / "pyodide-lock.json").write_text(json.dumps(runtime.lock, indent=2) + "\n")
        write_package(folder, project, node, client.result(), worker)
        return Summary(
            domains=len(project.chains),
            fixtures=fixtures,
            client_bytes=(folder / "index.js").stat().st_size,
            first_port_bytes=sum((assets.folder / f"{name}.br").stat().st_size for name in lean),
            on_demand_bytes=sum((assets.folder / n).stat().st_size for n in set(full) - set(lean)),
        )


def _build_runtime(project: Project, node: Node, assets: Assets, progress: Progress) -> Runtime:
    toolchain = Toolchain(node, progress)
    requirements = project_requirements(project, toolchain.target)
    downloader = Downloader(toolchain.target, progress, project.root / WHEELS_FOLDER)
    downloads = downloader.resolve([*requirements, Requirement("jsonschema")])
    # jsonschema only explains rejections, so most ports never fetch it.
    on_demand = downloads.keys() - downloader.resolve(requirements).keys()
    libraries = toolchain.compile([read_wheel(path) for path in downloads.values()])
    libraries += toolchain.compile([core_wheel()])

    progress(f"Building, compiling and locking the wheel of {project.package}")
    source = porter_wheel(project, [requirement.name for requirement in requirements])
    porters, lock = toolchain.compile_and_freeze(source, libraries)
    modules = {name: domain.module for name, domain in project.domains.items()}
    return Runtime(node, toolchain, assets, [*libraries, porters], lock, on_demand, modules)
