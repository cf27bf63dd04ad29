"""Mocks of a gRPC endpoint, Pub/Sub, BigQuery and Kinesis, for `io_clients.py`.

Each answer depends on its request, so a client that sends the wrong request gets another answer.
"""

import base64
import json
import struct
import threading
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Any, Dict

import grpc

HOST = "127.0.0.1"
GRPC, KINESIS = 8085, 4567


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)


def encode(fields: Dict[int, Any]) -> bytes:
    """Return a protocol buffer. A value is a number, bytes, a message, or a list of messages."""
    message = b""
    for number, values in fields.items():
        for value in values if isinstance(values, list) else [values]:
            if isinstance(value, int):
                message += _varint(number << 3) + _varint(value)
            else:
                data = encode(value) if isinstance(value, dict) else value
                message += _varint(number << 3 | 2) + _varint(len(data)) + data
    return message


def decode(message: bytes) -> Dict[int, Any]:
    """Return the last number or bytes of each field. An absent field is 0."""
    fields: Dict[int, Any] = defaultdict(int)
    rest = iter(message)

    def varint(byte: int) -> int:
        return byte if byte < 128 else byte & 127 | varint(next(rest)) << 7

    for first in rest:
        key, value = varint(first), varint(next(rest))
        fields[key >> 3] = bytes(next(rest) for _ in range(value)) if key & 7 else value
    return fields


class Services(grpc.GenericRpcHandler):
    """The methods of the three gRPC services, by their names."""

    def __init__(self) -> None:
        """Start with no message acknowledged."""
        self._acknowledged = 0

    def service(self, handler_call_details: Any) -> Any:
        """Return the handler of a method."""
        method = {
            "ReadRecord": self._squares,
            "Pull": self._pull,
            "Acknowledge": self._acknowledge,
            "CreateReadSession": self._read_session,
        }[handler_call_details.method.rpartition("/")[2]]
        return grpc.unary_unary_rpc_method_handler(lambda asked, _: method(asked), decode, encode)

    def _squares(self, asked: Dict[int, Any]) -> Dict[int, Any]:
        start, count, int64 = asked[1], asked[2], 9
        squares = struct.pack(f"<{count}q", *(n * n for n in range(start, start + count)))
        tensor = {1: int64, 2: {2: {1: count}}, 4: squares}
        return {1: {1: b"type.googleapis.com/tensorflow.TensorProto", 2: tensor}}

    def _pull(self, asked: Dict[int, Any]) -> Dict[int, Any]:
        """Two messages take turns, and each stays until it is acknowledged."""
        turn = self._acknowledged % 2
        message = {1: asked[1] + b"\0\xff", 3: b"id%d" % turn, 4: {1: 1_700_000_000 + turn}}
        return {1: {1: b"receipt", 2: message}}

    def _acknowledge(self, asked: Dict[int, Any]) -> Dict[int, Any]:
        self._acknowledged += asked[2] == b"receipt"
        return {}

    def _read_session(self, asked: Dict[int, Any]) -> Dict[int, Any]:
        table = b".".join(decode(asked[1]).values())
        streams = [{1: b"%s/streams/%d" % (table, n)} for n in range(asked[3])]
        return {4: streams, 5: {1: b'{"type": "long"}'}}


class Kinesis(BaseHTTPRequestHandler):
    """Every stream has one shard, whose records count from 7."""

    def do_POST(self) -> None:
        """Answer one of the three requests that the kernel sends."""
        asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if "ShardIterator" in asked:
            stream, number = asked["ShardIterator"].split("/")
            record = {
                "Data": base64.b64encode(f"東京 {number}".encode()).decode(),
                "PartitionKey": stream,
                "SequenceNumber": number,
                "ApproximateArrivalTimestamp": 1_700_000_000.5,
            }
            answer = {"Records": [record], "NextShardIterator": f"{stream}/{int(number) + 1}"}
        elif "ShardId" in asked:
            answer = {"ShardIterator": "{StreamName}/{StartingSequenceNumber}".format(**asked)}
        else:
            shard = {"ShardId": "only", "SequenceNumberRange": {"StartingSequenceNumber": "7"}}
            answer = {"StreamDescription": {"Shards": [shard]}}
        body = json.dumps(answer).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: Any) -> None:
        """Print nothing."""


def start() -> Any:
    """Start every mock. The gRPC server stops when the result is dropped."""
    kinesis = ThreadingTCPServer((HOST, KINESIS), Kinesis)
    threading.Thread(target=kinesis.serve_forever, daemon=True).start()
    services = grpc.server(ThreadPoolExecutor(8), [Services()])
    services.add_insecure_port(f"{HOST}:{GRPC}")
    services.start()
    return services
