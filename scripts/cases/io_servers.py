"""Start the servers of `io_clients.py`, and run a command. `with_servers.py` calls this.

usage: io_servers.py INSTALLED COMMAND...

PostgreSQL and MongoDB are real, Kafka is librdkafka's mock cluster, and `io_mocks.py` has the rest.
"""

import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, Dict

INSTALLED = Path(sys.argv[1])
PROGRAMS = INSTALLED / "databases" / "bin"
sys.path.insert(0, str(INSTALLED / "mocks"))
import io_mocks  # noqa: E402
from confluent_kafka import Producer  # noqa: E402


def start_databases(folder: Path) -> None:
    """Start both at their usual ports, with no table."""
    quiet: Dict[str, Any] = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL}
    mongo = ["--dbpath", folder, "--bind_ip", io_mocks.HOST, "--nounixsocket", "--nojournal"]
    subprocess.Popen([PROGRAMS / "mongod", *mongo], **quiet)
    not_root, data = ["unshare", "--map-user=1"], folder / "postgres"
    initdb = [PROGRAMS / "initdb", "--no-sync", "--auth=trust", "--username=reader", data]
    subprocess.run([*not_root, *initdb], check=True, **quiet)
    postgres = [PROGRAMS / "postgres", "-D", data, "-h", io_mocks.HOST, "-k", ""]
    subprocess.Popen([*not_root, *postgres, "--log_min_messages=fatal"], **quiet)
    ready = [*not_root, PROGRAMS / "pg_isready", "-d", "postgres://reader@127.0.0.1/postgres"]
    for _ in range(600):
        with socket.socket() as probe:
            mongo_is_up = probe.connect_ex((io_mocks.HOST, 27017)) == 0
        if mongo_is_up and subprocess.run(ready, check=False, **quiet).returncode == 0:
            return
        time.sleep(0.1)
    sys.exit("The databases did not start.")


def start_kafka() -> Producer:
    """Return the cluster's owner. The topic `rows` has four messages."""
    # The mock takes any free port, so for a moment only Kafka's own is free.
    free_ports = Path("/proc/sys/net/ipv4/ip_local_port_range")
    usual = free_ports.read_text()
    free_ports.write_text("9092 9092")
    owner = Producer({"test.mock.num.brokers": 1, "log_level": 0})
    free_ports.write_text(usual)
    for number, text in enumerate(["Grüße", "東京", "a\0b", "last"]):
        owner.produce("rows", text, f"key{number}", partition=0)
    if owner.flush(60):
        sys.exit("Kafka did not start.")
    return owner


def dummy_credentials(folder: Path) -> Dict[str, str]:
    """Return variables with which no cloud SDK looks for credentials or a region elsewhere."""
    # Pub/Sub's kernel loads Google's credentials even for a plain endpoint. It never uses them.
    google = dict.fromkeys(("client_id", "client_secret", "refresh_token"), "dummy")
    (folder / "google.json").write_text(json.dumps({"type": "authorized_user", **google}))
    return {
        "GOOGLE_APPLICATION_CREDENTIALS": str(folder / "google.json"),
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_ACCESS_KEY_ID": "dummy",
        "AWS_SECRET_ACCESS_KEY": "dummy",
        "AWS_REGION": "us-east-1",
        "AWS_DEFAULT_REGION": "us-east-1",
        "KINESIS_ENDPOINT": f"{io_mocks.HOST}:{io_mocks.KINESIS}",
        "KINESIS_USE_HTTPS": "0",
    }


def stray_packets() -> int:
    """Return how often a program has tried another machine, or a name server on this one."""
    lines = [line.split() for line in Path("/proc/net/snmp").read_text().splitlines()]
    counts = {
        (names[0], name): value
        for names, values in zip(lines[::2], lines[1::2])
        for name, value in zip(names, values)
    }
    return int(counts["Ip:", "OutNoRoutes"]) + int(counts["Udp:", "NoPorts"])


def main() -> None:
    """End with the command's exit code. The servers end with this process."""
    if os.getpid() != 1:
        sys.exit("Start this with with_servers.py.")
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    socket.sethostname("localhost")  # so that no name server is asked for it
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        _running = start_kafka(), io_mocks.start()
        start_databases(Path(scratch))
        env = {key: value for key, value in os.environ.items() if "proxy" not in key.lower()}
        env.update(dummy_credentials(Path(scratch)))
        before = stray_packets()
        code = subprocess.run(sys.argv[2:], env=env, check=False).returncode
    if strays := stray_packets() - before:
        print(f"The command tried {strays} times to reach another machine.", flush=True)
        code = code or 1
    os._exit(code % 256)


if __name__ == "__main__":
    main()
