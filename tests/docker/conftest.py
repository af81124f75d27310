"""The image that the tests share. Every name is their own, and is removed afterwards."""

import os
import shutil
from pathlib import Path

import pytest

from tests.docker.engine import ROOT, call, docker, unique_name

OWN_CERTIFICATES = Path("/usr/local/share/ca-certificates")
PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"


def pytest_collection_modifyitems(config, items):
    """They run only when `-m` names them."""
    if "docker" not in config.option.markexpr:
        config.hook.pytest_deselected(items=[i for i in items if i.get_closest_marker("docker")])
        items[:] = [item for item in items if not item.get_closest_marker("docker")]


@pytest.fixture(scope="session")
def engine():
    if not shutil.which("docker") or docker("info", status=None).returncode:
        pytest.skip("no Docker engine answers `docker info`")


@pytest.fixture(scope="session")
def base(engine, tmp_path_factory):
    """Debian, with the certificates that were added to this machine, as for a company's proxy."""
    if given := os.environ.get("DOCKER_BASE"):
        yield given
        return
    if os.geteuid() or not shutil.which("debootstrap"):
        pytest.skip("a base image needs root and debootstrap; or set DOCKER_BASE=debian:12-slim")
    folder, tag = tmp_path_factory.mktemp("base"), unique_name()
    root = folder / "root"
    try:
        call("debootstrap", "--variant=minbase", "bookworm", root)
        call("chroot", root, "apt-get", "clean")
        if OWN_CERTIFICATES.is_dir():  # the image's ca-certificates package takes them in
            shutil.copytree(OWN_CERTIFICATES, root / OWN_CERTIFICATES.relative_to("/"))
        call("tar", "--create", "--file", folder / "base.tar", "--directory", root, ".")
        docker("import", "--change", f"ENV PATH={PATH}", folder / "base.tar", tag)
    finally:
        call("rm", "--recursive", "--one-file-system", folder)  # debootstrap mounts /proc in it
    yield tag
    docker("rmi", tag)


@pytest.fixture(scope="session")
def image(base):
    tag, arguments = (
        unique_name(),
        [f"--build-arg=BASE={base}", "--build-arg=COMPILERS=onnxruntime"],
    )
    docker("build", "--force-rm", "--file=docker/Dockerfile", "--tag", tag, *arguments, ".")
    yield tag
    docker("rmi", tag)


@pytest.fixture(scope="module")
def backends(tmp_path_factory):
    """A folder of back ends with planted faults, which the image's user can read."""
    folder = tmp_path_factory.mktemp("backends")
    for source in [*ROOT.glob("tests/faulty/*.py"), *ROOT.glob("tests/docker/backends/*.py")]:
        shutil.copyfile(source, folder / source.name).chmod(0o644)
    folder.chmod(0o755)
    return folder
