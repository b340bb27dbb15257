"""A client of Python's `websockets`. Its argument says how it handles a socket that fails."""

import contextlib
import os
import sys
import time
import uuid

from websockets import WebSocketException
from websockets.sync.client import connect

URL: str = os.environ["STUBD_URL"].replace("http", "ws")
ERRORS: tuple[type[Exception], ...] = (WebSocketException, OSError)


def ask(questions: list[str], patience: float | None = 3, target: str = "/chat") -> None:
    with connect(URL + target, open_timeout=3, close_timeout=0.2, ping_interval=None) as socket:
        socket.recv(patience)
        for question in questions:
            socket.send(question)
            socket.recv(patience)


def reports() -> None:
    ask(["order 1", "order 2"])


def waits_for_ever() -> None:
    ask(["order 1", "order 2"], patience=None)


def hides_errors() -> None:
    with contextlib.suppress(*ERRORS):
        reports()


def reconnects() -> None:
    try:
        reports()
    except ERRORS:
        time.sleep(0.1)
        ask(["order 1", "order 2"], target="/chat?resume=1")


def loses_a_question() -> None:
    try:
        reports()
    except ERRORS:
        ask(["order status", "order 2"])


def hides_errors_in_a_new_room() -> None:
    with contextlib.suppress(*ERRORS):
        ask(["order 1"], target=f"/chat/{uuid.uuid4()}")


def reconnects_to_a_new_room() -> None:
    try:
        ask(['{"id": 1, "order": "tea"}'], target=f"/chat/{uuid.uuid4()}")
    except ERRORS:
        ask(['{"id": 2, "order": "tea"}'], target=f"/chat/{uuid.uuid4()}")


def reopens_the_wrong_room() -> None:
    ask(["order 1"], target="/chat?room=a")
    try:
        ask(["order 1"], target="/chat?room=b")
    except ERRORS:
        ask(["order 1"], target="/chat?room=a")


def skips_a_heartbeat() -> None:
    try:
        ask(["order 1", "heartbeat before the order ships"])
    except ERRORS:
        reports()


def never_pauses() -> None:
    for _ in range(60):
        with contextlib.suppress(*ERRORS):
            return reports()
    sys.exit("gave up")


def needs_only_the_greeting() -> None:
    ask([])


def takes_any_end_for_the_feeds() -> None:
    with contextlib.suppress(*ERRORS), connect(f"{URL}/feed", close_timeout=0.2) as socket:
        while True:
            socket.recv(3)


globals()[sys.argv[1]]()
