"""A mock of Qdrant's REST API on loopback, in front of qdrant-client's local mode. It records what it is sent."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

from pydantic_core import to_jsonable_python
from qdrant_client import QdrantClient, models

DONE = {"operation_id": 0, "status": "completed"}


class Sent(NamedTuple):
    call: str
    """The method and the path, without the collection's name."""
    collection: str
    query: dict
    key: str | None
    body: dict


class MockQdrant(ThreadingHTTPServer):
    def __init__(self, key=None, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        self.key, self.sent, self.down = key, [], False
        self.local, self.lock = QdrantClient(":memory:"), threading.Lock()
        threading.Thread(target=self.serve_forever, args=[0.01]).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def drop(self, ending):
        """As an operator would, behind Outcrop's back."""
        with self.lock:
            for collection in self.local.get_collections().collections:
                if collection.name.endswith(ending):
                    self.local.delete_collection(collection.name)

    def result(self, call, name, vector, body):
        local = self.local
        match call:
            case "GET" if not name:
                return local.get_collections()
            case "GET":
                return local.get_collection(name)
            case "GET /exists":
                return {"exists": local.collection_exists(name)}
            case "PUT":
                return local.create_collection(name, {}, models.CreateCollection(**body).sparse_vectors)
            case "PATCH":
                return bool(models.UpdateCollection(**body) and local.get_collection(name))
            case "DELETE":
                return local.delete_collection(name)
            case "PUT /index":
                return models.CreateFieldIndex(**body) and local.get_collection(name) and DONE
            case "PUT /vectors":
                return local.create_vector_name(name, vector, models.DenseVectorNameConfig(**body))
            case "DELETE /vectors":
                return local.delete_vector_name(name, vector)
            case "PUT /points":
                asked = models.PointsList(**body)
                return local.upsert(
                    name, asked.points, update_filter=asked.update_filter, update_mode=asked.update_mode
                )
            case "POST /points":
                asked = models.PointRequest(**body)
                return local.retrieve(name, asked.ids, asked.with_payload)
            case "POST /points/batch":
                return local.batch_update_points(name, models.UpdateOperations(**body).operations)
            case "POST /points/delete":
                return local.delete(name, models.FilterSelector(**body))
            case "POST /points/scroll":
                asked = models.ScrollRequest(**body)
                points, following = local.scroll(name, asked.filter, asked.limit, offset=asked.offset)
                return {"points": points, "next_page_offset": following}
            case "POST /points/query":
                return local.query_batch_points(name, [models.QueryRequest(**body)])[0]
        raise NotImplementedError(call)


class _Handler(BaseHTTPRequestHandler):
    def answer(self):
        server, url = self.server, urlsplit(self.path)
        name, rest, vector = re.fullmatch(r"/collections/?([^/]*)(/vectors(?=/)|.*)/?(.*)", url.path).groups()
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        sent = Sent(f"{self.command} {rest}".strip(), name, dict(parse_qsl(url.query)), self.headers["api-key"], body)
        server.sent.append(sent)
        if server.down or (server.key and sent.key != server.key):
            status, reply = 503 if server.down else 401, {"status": {"error": "refused"}}
        else:
            try:
                with server.lock:
                    status, reply = 200, {"status": "ok", "result": server.result(sent.call, name, vector, body)}
            except ValueError as error:
                status, reply = 404 if "not found" in str(error) else 400, {"status": {"error": str(error)}}
        self.send_response_only(status)
        self.end_headers()
        self.wfile.write(json.dumps(to_jsonable_python(reply)).encode())

    do_GET = do_PUT = do_POST = do_PATCH = do_DELETE = answer
