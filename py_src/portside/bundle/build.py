"""The steps of `portside bundle`, in order."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from packaging.requirements import Requirement

from ..project import Project, ProjectError
from ..project.node import Node, Progress
from .archives import Wheel, read_wheel
from .assets import Assets
from .dependencies import WHEELS_FOLDER, Downloader, project_requirements
from .output import replacing
from .package import build_client, write_package
from .runtime import Packages, Runtime
from .toolchain import Toolchain
from .verify import HasShipped, cases_on_cpython, generated_cases, verify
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
    """What is added to explain an invalid draft or for a module that no fixture uses."""


def bundle(
    project: Project,
    out: Path,
    progress: Progress = lambda _: None,
    has_shipped: HasShipped = lambda *_: False,
) -> Summary:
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
        porters = porter_wheel(project)
        _write_wheel(folder / "python", porters)
        # The core has a folder of its own, so that `pip install python/*.whl` on a server does
        # not put it in the place of the whole Portside.
        _write_wheel(folder / "python/pyodide", core_wheel())
        runtime = _build_runtime(project, porters, node, assets, progress)

        fixtures = len(cases) - len(project.chains)
        progress(f"Running {fixtures} golden fixture{'s' * (fixtures != 1)} in the bundle")
        early = pool.submit(assets.compress, _to_compress(runtime), node, progress)
        verify(runtime, [*cases, *generated_cases(project)], has_shipped, progress)
        early.result()

        code = f"const PORTSIDE_MANIFEST = {json.dumps(runtime.manifest)};\n".encode()
        worker = assets.add("worker.js", code + (node.built / "worker.js").read_bytes())["file"]
        lean, more = [worker, *runtime.files("lean")], runtime.files("more")
        assets.keep_only([*lean, *more, *runtime.files("full")])
        assets.compress([worker, *_to_compress(runtime)], node, progress)
        write_package(folder, project, node, client.result(), worker, first_port=lean)
        return Summary(
            domains=len(project.chains),
            fixtures=fixtures,
            client_bytes=(folder / "index.js").stat().st_size,
            first_port_bytes=assets.brotli_size(lean),
            on_demand_bytes=assets.brotli_size(more),
        )


def _to_compress(runtime: Runtime) -> list[str]:
    """The full standard library is left out: it is deflated already, and seldom fetched."""
    files = {*runtime.files("lean"), *runtime.files("more"), *runtime.files("full")}
    return sorted(files - {runtime.manifest["full"]["stdlib"]["file"]})


def _write_wheel(folder: Path, wheel: Wheel) -> None:
    folder.mkdir()
    (folder / wheel.name).write_bytes(wheel.data)


def _build_runtime(
    project: Project, porters: Wheel, node: Node, assets: Assets, progress: Progress
) -> Runtime:
    toolchain = Toolchain(node, progress)
    requirements = list(filter(toolchain.target.needs, project_requirements(project)))
    downloader = Downloader(toolchain.target, progress, project.root / WHEELS_FOLDER)
    downloads = downloader.resolve([*requirements, Requirement("jsonschema")])
    needed = downloader.resolve(requirements).keys()
    packages = Packages(
        porters,
        dependencies=[read_wheel(path) for name, path in downloads.items() if name in needed],
        explaining=[read_wheel(path) for name, path in downloads.items() if name not in needed],
    )
    return Runtime(node, toolchain, assets, packages, project.modules, progress)
