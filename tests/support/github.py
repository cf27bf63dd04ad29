"""A stand-in for GitHub's releases and artifacts, which the real `gh` reaches as its proxy."""

import hashlib
import io
import json
import re
import shutil
import threading
import zipfile
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import count
from urllib.parse import parse_qsl, unquote, urlsplit

from support.tools import require

REPOSITORY, RUN, TOKEN = "owner/name", "7", "made-up-token"
WEB, _API = "http://github.localhost", "http://api.github.localhost"  # gh uses no TLS for this


class StandIn(HTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        proxy = f"http://127.0.0.1:{self.server_port}"
        self.env = {"HTTP_PROXY": proxy, "HTTPS_PROXY": proxy, "NO_PROXY": "none.invalid"}
        self.env |= {"GH_TOKEN": TOKEN, "GH_NO_UPDATE_NOTIFIER": "1", "GH_TELEMETRY": "false"}
        self.releases, self.assets, self.ids = [], {}, count(1)
        self.tags = {}
        """Each tag's commit. One in a list is that of an annotated tag."""
        self.artifacts = None
        """A folder with a folder for each artifact."""
        self.mishaps = {}
        """By the number of a write: a status, "damaged" or "lost"."""
        self.writes, self.public_with = 0, None

    def files(self):
        return {asset["name"]: data for asset, data in self.assets.values()}

    def answer(self, method, path, query, body):
        route = unquote(path).removeprefix(f"/repos/{REPOSITORY}/")
        if route.startswith("git/"):
            return self._git(route)
        release = self.releases[0] if self.releases else None
        if release:
            release["assets"] = [asset for asset, _ in self.assets.values()]
        match method, re.sub(r"(?<=tags/).*|\d+", "N", route):
            case "POST", "/graphql":  # the only way to find a draft by its tag
                found = release and {"databaseId": 1, "isDraft": release["draft"]}
                return 200, {"data": {"repository": {"release": found}}}
            case "GET", "releases/tags/N" if release and not release["draft"]:
                return 200, release
            case "GET", "releases/N":
                return 200, release
            case "POST", "releases":
                own = {"id": 1, "upload_url": f"{_API}/uploads{{?name,label}}"}
                self.releases.append(json.loads(body) | own)
                return 201, self.releases[-1]
            case "PATCH", "releases/N":
                release |= json.loads(body)
                self.public_with = self.public_with or self.files()
                return 200, release
            case "DELETE", "releases/assets/N":
                del self.assets[int(route.rpartition("/")[2])]
                return 204, None
            case "POST", "/uploads":
                return self._store(query["name"], body)
            case "GET", "actions/runs/N/artifacts":
                names = sorted(path.name for path in self.artifacts.iterdir())
                listed = [
                    {"name": n, "archive_download_url": f"{_API}/zip?name={n}"} for n in names
                ]
                return 200, {"artifacts": listed}
            case "GET", "/zip":
                return 200, self._zipped(query["name"])
        return 404, {"message": "Not Found"}

    def _git(self, path):
        def named(target):
            if isinstance(target, list):
                return {"object": {"type": "tag", "sha": json.dumps(target[0]).encode().hex()}}
            return {"object": {"type": "commit", "sha": target}}

        if path.startswith("git/tags/"):
            return 200, named(json.loads(bytes.fromhex(path.removeprefix("git/tags/"))))
        start = path.removeprefix("git/matching-refs/tags/")
        tags = [tag for tag in self.tags if tag.startswith(start)]
        return 200, [{"ref": f"refs/tags/{tag}"} | named(self.tags[tag]) for tag in tags]

    def _store(self, name, data):
        if name in self.files():
            return 422, {"errors": [{"code": "already_exists"}]}
        number = next(self.ids)
        asset = {"id": number, "name": name, "state": "uploaded"}
        asset["url"] = f"{_API}/repos/{REPOSITORY}/releases/assets/{number}"
        asset["digest"] = f"sha256:{hashlib.sha256(data).hexdigest()}"
        self.assets[number] = asset, data
        return 201, asset

    def _zipped(self, name):
        with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
            for path in filter(lambda path: path.is_file(), (self.artifacts / name).iterdir()):
                archive.write(path, path.name)
        return buffer.getvalue()


class _Handler(BaseHTTPRequestHandler):
    def _handle(self):
        server, address = self.server, urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if not self.headers.get("Authorization", "").endswith(TOKEN):
            return self._send(401, {"message": "Bad credentials"})
        mishap = None
        if self.command != "GET" and address.path != "/graphql":
            server.writes += 1
            mishap = server.mishaps.pop(server.writes, None)
        if isinstance(mishap, int):
            return self._send(mishap, {"message": "No"})
        body = body[1:] if mishap == "damaged" else body
        answer = server.answer(self.command, address.path, dict(parse_qsl(address.query)), body)
        return None if mishap == "lost" else self._send(*answer)

    do_GET = do_POST = do_PATCH = do_DELETE = _handle

    def _send(self, status, body):
        data = body if isinstance(body, bytes) else json.dumps(body).encode() * (body is not None)
        self.send_response(status)
        self.send_header("Content-Length", str(len(data)))
        self.send_header("Content-Type", "application/" + ("zip" if data is body else "json"))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *args):
        pass


@contextmanager
def serving():
    require(shutil.which("gh"), "needs gh")
    with StandIn() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
