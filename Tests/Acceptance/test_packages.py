"""What `make package` builds does the main job outside the checkout, with no Swift on its path."""

import platform
import shutil
import unittest
from pathlib import Path

from support import CHECKOUT, Case

PACKAGES = CHECKOUT / ".build/packages"


class PackageTests(Case):
    def assert_works(self, binary: Path) -> None:
        tools = self.folder / "tools"
        tools.mkdir()
        for name in ["sh", "curl"]:
            (tools / name).symlink_to(shutil.which(name))
        self.environment = {"PATH": str(tools), "XDG_DATA_HOME": str(self.folder)}
        self.output(binary, "init")
        self.assertIn("9.50", self.output(binary, "run", "--", "curl", "--fail", "https://api.example.test/receipts"))
        self.start(binary, "--port", "0", "--quiet")
        self.assertEqual([self.ask("GET", path)[0] for path in ["/receipts", "/admin/a", "/_stubd/"]], [200, 403, 200])
        if platform.system() == "Linux":
            libraries = self.output(shutil.which("ldd"), binary)
            self.assertIn("microhttpd", libraries)
            self.assertNotRegex(libraries, "swift|Foundation|dispatch")

    def test_the_tarball(self) -> None:
        self.output("tar", "-xzf", max(PACKAGES.glob("stubd-*-*.tar.gz")), "--strip-components=1")
        self.assert_works(self.folder / "bin/stubd")

    @unittest.skipUnless(shutil.which("dpkg-deb"), "only Debian and its kin build one")
    def test_the_deb(self) -> None:
        deb = max(PACKAGES.glob("*.deb"))
        libraries = "libfyaml.*libgnutls.*libmicrohttpd.*libnghttp2.*libpcre2.*libyaml"
        self.assertRegex(self.output("dpkg-deb", "--field", deb, "Depends"), libraries)
        self.output("dpkg-deb", "--extract", deb, "root")
        self.assert_works(self.folder / "root/usr/bin/stubd")

    def test_make_install_and_uninstall(self) -> None:
        prefix = self.folder / "a prefix"
        self.output("make", "install", f"PREFIX={prefix}", cwd=CHECKOUT)
        environment = self.environment
        self.assert_works(prefix / "bin/stubd")
        self.output("make", "uninstall", f"PREFIX={prefix}", cwd=CHECKOUT, env=environment)
        self.assertEqual([file for file in prefix.rglob("*") if file.is_file()], [])
