"""A page's WebSocket, in Chromium. Its argument is how often it connects before it gives up."""

import os
import shutil
import sys

from playwright.sync_api import sync_playwright

SCRIPT: str = """async ([url, attempts]) => {
  const chat = () => new Promise((resolve) => {
    const socket = new WebSocket(url, ["chat.v2"]);
    socket.onmessage = ({ data }) => data === "hello" ? socket.send("ping") : resolve(data);
    socket.onclose = ({ code }) => resolve(`closed with ${code}`);
    setTimeout(() => resolve("silence"), 3000);
  });
  const results = [await chat()];
  while (results.at(-1) !== "pong" && results.length < attempts) results.push(await chat());
  return results;
}"""

with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--no-proxy-server"])
    url = os.environ["STUBD_URL"].replace("http", "ws") + "/chat"
    results = browser.new_page().evaluate(SCRIPT, [url, int(sys.argv[1])])
    browser.close()

print(", ".join(results))
sys.exit(results[-1] != "pong")
