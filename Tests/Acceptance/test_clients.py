"""Under `stubd run`, real clients use the proxy and trust the CA, even if the environment names another bundle."""

import sys

from support import BINARY, Case

BUNDLE_VARIABLES = ["GIT_SSL_CAINFO", "AWS_CA_BUNDLE", "PIP_CERT", "SSL_CERT_FILE", "REQUESTS_CA_BUNDLE"]
LIST_TABLES = """
import boto3
client = boto3.client(
    "dynamodb", "us-east-1", endpoint_url="https://api.example.test", aws_access_key_id="a", aws_secret_access_key="b")
print(client.list_tables()["TableNames"])
"""


class ClientTests(Case):
    def run_against(self, answers: dict[str, object], *command: str) -> str:
        self.write("other.pem", "")
        self.environment |= dict.fromkeys(BUNDLE_VARIABLES, str(self.folder / "other.pem"))
        rules = [{"request": request, "response": response} for request, response in answers.items()]
        self.write("stubs/a.stubs.json", {"rules": rules})
        return self.output(BINARY, "run", "--", *command)

    def test_git(self) -> None:
        line = "1" * 40 + "\trefs/heads/main\n"
        answers: dict[str, object] = {
            "/r.git/info/refs": {"body": line},
            "/r.git/HEAD": {"body": "ref: refs/heads/main\n"},
        }
        self.assertIn(line, self.run_against(answers, "git", "ls-remote", "https://api.example.test/r.git"))

    def test_the_aws_sdk(self) -> None:
        output = self.run_against({"POST /": {"json": {"TableNames": ["carts"]}}}, sys.executable, "-c", LIST_TABLES)
        self.assertEqual(output, "['carts']\n")

    def test_pip(self) -> None:
        page = {"body": '<a href="a-1.2.tar.gz">a-1.2.tar.gz</a>', "headers": {"Content-Type": "text/html"}}
        command = ["-m", "pip", "index", "versions", "a", "--index-url", "https://api.example.test/simple"]
        flags = ["--disable-pip-version-check", "--no-cache-dir"]
        self.assertIn("1.2", self.run_against({"/simple/a/": page}, sys.executable, *command, *flags))
