"""Lets a test drive pymemcache or pylibmc: one command a line in, one answer a line out."""
import os
import ssl
import sys
from typing import Any

import pylibmc
import pymemcache

ADDRESS = os.environ["ARCUS_ROUTER_ADDRESS"]
PATIENCE = 60


def tls_context() -> ssl.SSLContext | None:
    folder = os.environ.get("CACHE_TLS_DIR")
    if folder is None:
        return None
    context = ssl.create_default_context(cafile=f"{folder}/ca.crt")
    if os.path.exists(f"{folder}/tls.crt"):
        context.load_cert_chain(f"{folder}/tls.crt", f"{folder}/tls.key")
    return context


def connect(kind: str) -> Any:
    match kind:
        case "pymemcache" | "pymemcache-with-replies":
            return pymemcache.Client(ADDRESS, tls_context=tls_context(), timeout=PATIENCE, default_noreply=kind == "pymemcache")
        case "pymemcache-hashing":
            return pymemcache.HashClient(ADDRESS.split(","), timeout=PATIENCE)
        case "pylibmc" | "pylibmc-binary":
            return pylibmc.Client([ADDRESS], binary=kind != "pylibmc", behaviors={"cas": True, "_poll_timeout": PATIENCE * 1000})
    raise ValueError(kind)


class Driver:
    def __init__(self, kind: str) -> None:
        self.cache = connect(kind)
        self.is_pylibmc = isinstance(self.cache, pylibmc.Client)
        self.token: Any = None

    def execute(self, words: list[str]) -> object:
        cache = self.cache
        match words:
            case ["login", name, password]:
                return cache.set("login", f"{name} {password}".encode(), **({} if self.is_pylibmc else {"noreply": False}))
            case ["set" | "add" | "replace" | "append" | "prepend" as verb, key, value]:
                return getattr(cache, verb)(key, value.encode())
            case ["get" | "delete" as verb, key]:
                return getattr(cache, verb)(key)
            case ["incr" | "decr" | "touch" as verb, key, number]:
                return getattr(cache, verb)(key, int(number))
            case ["gets", key]:
                value, self.token = cache.gets(key)
                return value
            case ["cas", key, value]:
                return cache.cas(key, value.encode(), self.token)
            case ["set-many", *keys]:
                return not cache.set_multi({key: key.encode() for key in keys})
            case ["get-many", *keys]:
                return sum(value == key.encode() for key, value in cache.get_multi(keys).items())
            case ["round-trip", key, size]:
                value = b"\r\nEND\r\n\0" + os.urandom(int(size))
                cache.set(key, value)
                return cache.get(key) == value
            case ["flush"]:
                return cache.flush_all()
            case ["items"]:
                return cache.get_stats()[0][1]["curr_items"] if self.is_pylibmc else cache.stats()[b"curr_items"]
            case ["version"]:
                return cache.get_stats()[0][1]["version"] if self.is_pylibmc else cache.version()
        raise ValueError(words)

    def answer(self, line: str) -> str:
        try:
            result = self.execute(line.split())
        except Exception as error:
            return f"failed: {error!r}"
        if isinstance(result, bytes):
            return result.decode()
        return "null" if result is None else str(result).lower()


driver = Driver(sys.argv[1])
for command in sys.stdin:
    print("=", driver.answer(command), flush=True)
