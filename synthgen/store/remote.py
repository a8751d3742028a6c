"""Datasets on S3, and on a web server."""

import errno
import os
import sys
import tempfile
import threading
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from itertools import islice
from typing import Any, BinaryIO, NoReturn, cast
from urllib.parse import quote, urlsplit

import urllib3

from synthgen.errors import SynthgenError
from synthgen.store.files import busy
from synthgen.store.folders import LOCK, Folder

_CONNECTIONS = 16
_RENEW_LOCK_S = 4.0
_SILENT_RENEWALS = 5  # after so many are missed, a lock's holder counts as dead
_IN_MEMORY_BYTES = 4 << 20


class S3Folder(Folder):
    """Credentials, region and endpoint come from where the AWS tools find them."""

    parallel_requests = _CONNECTIONS

    def __init__(self, url: str) -> None:
        self._bucket, _, path = url.partition("://")[2].partition("/")
        if "@" in self._bucket or not self._bucket:
            raise SynthgenError("Write s3://BUCKET/PATH, and keep credentials in the AWS_* variables.")
        self._prefix = f"{path.strip('/')}/".lstrip("/")
        self._lock_lost = False

    def __str__(self) -> str:
        return f"s3://{self._bucket}/{self._prefix}".rstrip("/")

    def read(self, key: str, start: int = 0, stop: int | None = None) -> bytes:
        with self._client(key) as client:
            try:
                return client.get_object(**self._named(key), **_range_header(start, stop))["Body"].read()
            except client.exceptions.ClientError as error:
                if error.response["Error"]["Code"] == "InvalidRange":
                    return b""
                raise

    @contextmanager
    def writing(self, key: str, durable: bool = True) -> Iterator[BinaryIO]:
        with tempfile.SpooledTemporaryFile(_IN_MEMORY_BYTES) as file:
            yield cast(BinaryIO, file)
            file.seek(0)
            self._check_lock()
            with self._client(key) as client:
                client.upload_fileobj(file, **self._named(key))

    def write(self, key: str, content: bytes, durable: bool = True) -> None:
        self._check_lock()
        with self._client(key) as client:
            client.put_object(**self._named(key), Body=content)

    def keys(self, prefix: str = "") -> Iterator[str]:
        inside = self._prefix + f"{prefix}/".lstrip("/")
        with self._client(prefix) as client:
            for page in client.get_paginator("list_objects_v2").paginate(Bucket=self._bucket, Prefix=inside):
                keys = (entry["Key"] for entry in page.get("Contents", ()))
                yield from (key.removeprefix(self._prefix) for key in keys if not key.endswith("/"))

    def delete(self, keys: Iterable[str]) -> None:
        self._check_lock()
        waiting = iter(keys)
        while batch := [{"Key": self._prefix + key} for key in islice(waiting, 1000)]:
            with self._client("") as client:
                client.delete_objects(Bucket=self._bucket, Delete={"Objects": batch, "Quiet": True})

    @contextmanager
    def locked(self) -> Iterator[None]:
        """A lease: its holder keeps rewriting one object, each time on condition that no one else has."""
        if not (version := self._put_lock(IfNoneMatch="*") or self._take_over_lock()):
            raise busy(self)
        released = threading.Event()

        def renew(version: str | None) -> None:
            while version and not released.wait(_RENEW_LOCK_S):
                with suppress(OSError):  # the next renewal tells whether the lock is still ours
                    version = self._put_lock(IfMatch=version)
            self._lock_lost = not version

        renewing = threading.Thread(target=renew, args=[version], daemon=True)
        renewing.start()
        try:
            yield
        finally:
            released.set()
            renewing.join()
            with suppress(OSError, SynthgenError):
                self.delete([LOCK])

    def _take_over_lock(self) -> str | None:
        try:
            with self._client(LOCK) as client:
                version = client.head_object(**self._named(LOCK))["ETag"]
                print(f"{self} is locked: waiting to see whether that run is alive.", file=sys.stderr)
                for _ in range(_SILENT_RENEWALS):
                    time.sleep(_RENEW_LOCK_S)
                    if client.head_object(**self._named(LOCK))["ETag"] != version:
                        return None
        except FileNotFoundError:  # that run has just ended
            return self._put_lock(IfNoneMatch="*")
        return self._put_lock(IfMatch=version)

    def _put_lock(self, **condition: str) -> str | None:
        with self._client(LOCK) as client:
            try:
                return client.put_object(**self._named(LOCK), Body=uuid.uuid4().hex, **condition)["ETag"]
            except client.exceptions.ClientError as error:
                if error.response["ResponseMetadata"]["HTTPStatusCode"] in (404, 409, 412):
                    return None
                raise

    def _check_lock(self) -> None:
        if self._lock_lost:
            raise busy(self)

    def _named(self, key: str) -> dict[str, str]:
        return {"Bucket": self._bucket, "Key": self._prefix + key}

    @contextmanager
    def _client(self, key: str) -> Iterator[Any]:
        client = _s3_client(os.getpid(), os.environ.get("AWS_ENDPOINT_URL"))
        from botocore.exceptions import BotoCoreError, ClientError

        try:
            yield client
        except ClientError as error:
            missing = error.response["Error"]["Code"] in ("NoSuchKey", "404")
            raise OSError(errno.ENOENT if missing else errno.EIO, str(error), f"{self}/{key}") from error
        except BotoCoreError as error:
            raise OSError(errno.EIO, str(error), f"{self}/{key}") from error


class WebFolder(Folder):
    """Read only, by range requests."""

    parallel_requests = _CONNECTIONS

    def __init__(self, url: str) -> None:
        self._url = urlsplit(url)
        if self._url.username:
            raise SynthgenError("A user name or password in a dataset's URL is not supported.")

    def __str__(self) -> str:
        return self._url._replace(path=self._url.path.rstrip("/"), query="", fragment="").geturl()

    def read(self, key: str, start: int = 0, stop: int | None = None) -> bytes:
        name = f"{self}/{quote(key)}"
        url = f"{name}?{self._url.query}" if self._url.query else name
        try:
            response = _connections(os.getpid()).request("GET", url, headers=_range_header(start, stop))
        except urllib3.exceptions.HTTPError as error:
            raise OSError(errno.EIO, str(getattr(error, "reason", error)), name) from None
        if response.status == 200:  # a server without ranges sends it all
            return response.data[start:stop]
        if response.status in (206, 416):
            return response.data if response.status == 206 else b""
        reason = f"HTTP {response.status} {response.reason}"
        raise OSError(errno.ENOENT if response.status == 404 else errno.EIO, reason, name)

    def _read_only(self, *_: Any, **__: Any) -> NoReturn:
        raise SynthgenError(f"{self} can only be read. Write to a folder or to s3://.")

    writing = keys = delete = locked = _read_only


def _range_header(start: int, stop: int | None) -> dict[str, str]:
    return {"Range": f"bytes={start}-{'' if stop is None else stop - 1}"} if start or stop is not None else {}


# Both are kept for each process, because a forked child must not share its parent's sockets.
@cache
def _s3_client(pid: int, endpoint: str | None) -> Any:
    try:
        import boto3
        from botocore import UNSIGNED
        from botocore.config import Config
    except ModuleNotFoundError as error:
        raise SynthgenError("s3:// needs boto3: install synthgen with its `s3` extra.") from error
    session = boto3.Session()
    signature = None if session.get_credentials() else UNSIGNED  # public buckets need none
    config = Config(
        max_pool_connections=_CONNECTIONS, retries={"mode": "standard"}, signature_version=signature
    )
    return session.client("s3", config=config)


@cache
def _connections(pid: int) -> urllib3.PoolManager:
    retries = urllib3.Retry(5, backoff_factor=0.2, status_forcelist=(429, 500, 502, 503, 504))
    return urllib3.PoolManager(maxsize=_CONNECTIONS, retries=retries, timeout=60)
