"""A minimal client for the API server: starting kubectl for every poll would be slow."""

import http.client
import json
import ssl
from dataclasses import dataclass

from .support import Json


class ApiError(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(f"{status}: {message}")
        self.status = status


@dataclass(frozen=True)
class Api:
    port: int
    token: str
    tls: ssl.SSLContext
    manager: str = "harness"
    """The name that managedFields shows for this client's writes."""

    def request(self, method: str, path: str, body: Json | None = None) -> Json:
        headers = {
            "Authorization": f"Bearer {self.token}",
            "Content-Type": "application/merge-patch+json" if method == "PATCH" else "application/json",
            "User-Agent": self.manager,
        }
        connection = http.client.HTTPSConnection("127.0.0.1", self.port, context=self.tls, timeout=60)
        try:
            connection.request(method, path, None if body is None else json.dumps(body), headers)
            response = connection.getresponse()
            text = response.read().decode()
        finally:
            connection.close()
        if response.status >= 400:
            raise ApiError(response.status, f"{method} {path}: {text}")
        answer: Json = json.loads(text) if text.startswith("{") else {}
        return answer

    def items(self, path: str) -> list[Json]:
        return list(self.request("GET", path)["items"])

    def exists(self, path: str) -> bool:
        try:
            self.request("GET", path)
        except (ApiError, OSError):
            return False
        return True
