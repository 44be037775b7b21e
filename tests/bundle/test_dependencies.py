"""Choosing wheels, with the real pip and a folder as its only index."""

import pytest
from packaging.requirements import Requirement
from portside.bundle import BundleError
from portside.bundle.archives import pack
from portside.bundle.dependencies import Downloader, Target

TARGET = Target({"python": "3.14.2", "abi_version": "2026_0", "platform": "emscripten_5_0_3"})
NATIVE = "cp314-cp314-manylinux_2_28_x86_64"
PYODIDE = "cp314-cp314-pyemscripten_2026_0_wasm32"


def publish(folder, name, version="1", tag="py3-none-any", requires=()):
    info = f"{name}-{version}.dist-info"
    lines = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}"]
    lines += [f"Requires-Dist: {line}" for line in requires]
    files = {
        f"{info}/METADATA": "\n".join(lines).encode(),
        f"{info}/WHEEL": f"Wheel-Version: 1.0\nTag: {tag}\n".encode(),
    }
    folder.mkdir(exist_ok=True)
    (folder / f"{name}-{version}-{tag}.whl").write_bytes(pack(files))


@pytest.fixture
def index(tmp_path, monkeypatch):
    monkeypatch.setenv("PORTSIDE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path / "index"))
    return tmp_path / "index"


@pytest.fixture
def resolve(tmp_path, index):
    def names(*lines):
        downloader = Downloader(TARGET, lambda _: None, tmp_path / "wheels")
        return sorted(path.name for path in downloader.resolve(map(Requirement, lines)).values())

    return names


def test_the_markers_of_a_dependency_s_own_dependencies_are_pyodide_s(index, resolve):
    requires = [
        "in_browser; sys_platform == 'emscripten' and python_version >= '3.14' and extra == 'all'",
        "on_host; platform_machine != 'wasm32' or platform_release != '5.0.3'",
        "portside",
    ]
    publish(index, "top", requires=requires)
    publish(index, "in_browser", tag=PYODIDE)
    publish(index, "in_browser", "2", NATIVE)
    assert resolve("top[all]") == [f"in_browser-1-{PYODIDE}.whl", "top-1-py3-none-any.whl"]


def test_no_wheel_for_pyodide_names_the_package_and_the_remedy_which_works(
    tmp_path, index, resolve
):
    publish(index, "native_only", tag=NATIVE)
    with pytest.raises(BundleError, match=r"no wheel of native-only.*`pyodide build`.*wheels/"):
        resolve("native-only")
    publish(tmp_path / "wheels", "native_only", tag=PYODIDE)
    assert resolve("native-only") == [f"native_only-1-{PYODIDE}.whl"]


def test_a_supplied_wheel_wins_over_a_newer_one_on_the_index(tmp_path, index, resolve):
    publish(index, "private", "99")
    publish(tmp_path / "wheels", "private")
    assert resolve("private") == ["private-1-py3-none-any.whl"]
    with pytest.raises(BundleError, match="does not meet the requirement private>1"):
        resolve("private>1")


def test_a_supplied_wheel_that_cannot_be_used_is_named(tmp_path, resolve):
    publish(tmp_path / "wheels", "native_only", tag=NATIVE)
    with pytest.raises(BundleError, match="not a supported wheel"):
        resolve("native-only")
    (tmp_path / "wheels/renamed.whl").touch()
    with pytest.raises(BundleError, match=r"renamed\.whl must keep the name"):
        resolve("native-only")
