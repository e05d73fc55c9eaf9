"""A SeaweedFS server on the loopback address. Unlike a mock, it checks signatures, and can be killed."""

import contextlib
import json
import os
import socket
import subprocess
import time
from pathlib import Path
from typing import Any

import s3fs

KEY, SECRET = "test-key", "test-secret"
_PORTS = [f"-{role}.port{kind}" for role in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")]


def _free_ports(count: int) -> list[int]:
    with contextlib.ExitStack() as held:
        return [held.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


class Seaweed:
    """The program is that of the variable WEED."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._ports = dict(zip(_PORTS, _free_ports(len(_PORTS)), strict=True))
        self.port = self._ports["-s3.port"]
        # With all of these set, no default of a library can lead to another host.
        self.environment = {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{self.port}",
            "AWS_ACCESS_KEY_ID": KEY,
            "AWS_SECRET_ACCESS_KEY": SECRET,
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_CONFIG_FILE": os.devnull,
            "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        }
        self.files: Any = s3fs.S3FileSystem(
            key=KEY,
            secret=SECRET,
            endpoint_url=self.environment["AWS_ENDPOINT_URL"],
            client_kwargs={"region_name": "us-east-1"},
            use_listings_cache=False,
        )
        user = {"name": "test", "credentials": [{"accessKey": KEY, "secretKey": SECRET}], "actions": ["Admin"]}
        (folder / "s3.json").write_text(json.dumps({"identities": [user]}))

    def start(self) -> None:
        command = [os.environ["WEED"], "server", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false"]
        command += ["-dir=.", "-volume.max=200", "-master.volumeSizeLimitMB=1024", "-master.raftHashicorp"]
        command += ["-s3", "-s3.config=s3.json", "-s3.port.iceberg=0"]
        command += [f"{flag}={port}" for flag, port in self._ports.items()]
        with open(self._folder / "log", "ab") as log:
            self._process = subprocess.Popen(command, cwd=self._folder, env={}, stdout=log, stderr=log)
        deadline = time.monotonic() + 120
        while not self._is_ready():
            if self._process.poll() is not None or time.monotonic() > deadline:
                self.kill()
                raise RuntimeError(f"SeaweedFS did not start:\n{(self._folder / 'log').read_text()[-3000:]}")
            time.sleep(0.3)

    def _is_ready(self) -> bool:
        try:
            socket.create_connection(("127.0.0.1", self.port)).close()
            self.files.makedirs("bucket", exist_ok=True)
            self.files.pipe_file("bucket/ready", b"yes")
        except OSError:
            return False
        return True

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()
