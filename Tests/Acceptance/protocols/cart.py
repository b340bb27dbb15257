"""A client of `grpcio`. Its arguments are the method, and how it handles an error."""

import json
import os
import sys

import grpc

method, handling = sys.argv[1:]
policy = {
    "maxAttempts": 2,
    "initialBackoff": "0.05s",
    "maxBackoff": "1s",
    "backoffMultiplier": 2,
    "retryableStatusCodes": ["UNAVAILABLE"],
}
service_config = {"methodConfig": [{"name": [{}], "retryPolicy": policy}] if handling == "retries" else []}

channel = grpc.insecure_channel(
    os.environ["STUBD_URL"].removeprefix("http://"), [("grpc.service_config", json.dumps(service_config))]
)
try:
    channel.unary_unary(f"/shop.Cart/{method}")(b"\x08\x07", timeout=3)
except grpc.RpcError as error:
    print(error.code().name)
    sys.exit(handling != "hides")
