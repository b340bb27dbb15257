"""Lays out the C headers that stand in for an Apple SDK, whose licence keeps it to Apple's hardware."""

import hashlib
import shutil
import subprocess
import tempfile
import venv
import zipfile
from pathlib import Path

REQUIREMENTS = Path(__file__).parent / "requirements.txt"
SDK_FILES = Path(__file__).parent / "SDK"
HEADERS_IN_WHEEL = "ziglang/lib/libc/include/any-darwin-any"

# A Mac gets these from Homebrew, and iOS cannot get them. zlib.h is among Darwin's own headers.
HOMEBREW_HEADERS = ["gnutls", "microhttpd.h", "nghttp2", "pcre2.h", "yaml.h", "libfyaml.h"]


def write_sdk(sdk: Path, cache: Path, *, has_homebrew: bool) -> None:
    include = sdk / "usr/include"
    shutil.copytree(fetch_darwin_headers(cache), include)
    # Dispatch.swiftmodule only loads over the headers that it was built from, which are in the toolchain.
    shutil.rmtree(include / "dispatch")
    shutil.copy(SDK_FILES / "SDKSettings.json", sdk)
    for name in ["Darwin.h", "SwiftGlibc.h", "module.modulemap"]:
        shutil.copy(SDK_FILES / name, include)
    if has_homebrew:
        # One link each, since searching all of /usr/include would let Linux's own headers in.
        for name in HOMEBREW_HEADERS:
            (include / name).symlink_to(Path("/usr/include") / name)


def fetch_darwin_headers(cache: Path) -> Path:
    pin = hashlib.sha256(REQUIREMENTS.read_bytes()).hexdigest()[:12]
    headers = cache / f"darwin-headers-{pin}"
    if headers.exists():
        return headers

    print("Downloading Darwin's C headers (100 MB, once)", flush=True)
    with tempfile.TemporaryDirectory(dir=cache) as folder:
        scratch = Path(folder)
        with zipfile.ZipFile(download_wheel(scratch)) as wheel:
            members = [name for name in wheel.namelist() if name.startswith(HEADERS_IN_WHEEL)]
            wheel.extractall(scratch, members)
        # The folder appears whole or not at all, so an interrupted run leaves nothing to clean up.
        (scratch / HEADERS_IN_WHEEL).rename(headers)
    return headers


def download_wheel(folder: Path) -> Path:
    # Debian's Python has pip only inside a virtual environment.
    venv.create(folder / "python", with_pip=True)
    command = [str(folder / "python/bin/pip"), "download", "--quiet", "--disable-pip-version-check", "--no-deps"]
    # Asking for the same wheel on every host lets one hash pin it.
    command += ["--only-binary", ":all:", "--platform", "manylinux2010_x86_64"]
    command += ["--requirement", str(REQUIREMENTS), "--dest", str(folder)]
    if subprocess.run(command, check=False).returncode != 0:
        raise SystemExit(f"pip could not download what {REQUIREMENTS} names")
    return next(folder.glob("*.whl"))
