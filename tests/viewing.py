"""Running `vizc view`, and using its page in a headless Chromium as a person would."""

import base64
import http.client
import json
import os
import shutil
import signal
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import numpy as np
from numpy.typing import NDArray

PATIENCE = 120


def wait_for(condition: Callable[[], Any], explain: Callable[[], Any] = str) -> Any:
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, explain()
        time.sleep(0.02)
    return result


def unpack(content: bytes) -> dict[str, Any]:
    """An answer of the server's, with its blocks as arrays."""
    length = int.from_bytes(content[:4], "little")
    head: dict[str, Any] = json.loads(content[4 : 4 + length])
    start = (length + 7) // 4 * 4
    for name, block in head["blocks"].items():
        dtype = "float32" if block["type"] == "float" else block["type"]
        head["blocks"][name] = np.frombuffer(content, dtype, block["count"], start + block["offset"])
    return head


class Viewer:
    """A running `vizc view`. Leaving its `with` stops it as Ctrl-C would."""

    def __init__(self, vizc: Path, folder: Path, arguments: Sequence[object], environment: Mapping[str, object]):
        self.log = folder / "viewer.log"
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [str(word) for word in [vizc, "view", *arguments]],
                cwd=folder,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
                env=dict(os.environ) | {name: str(value) for name, value in environment.items()},
            )
        assert self.process.stdout
        with self.process.stdout as stdout:
            self.url = stdout.readline().strip()
        assert self.url, self.log.read_text()
        self.port, self.base = urlsplit(self.url).port, urlsplit(self.url).path

    def __enter__(self) -> "Viewer":
        return self

    def __exit__(self, *failure: object) -> None:
        self.process.send_signal(signal.SIGINT)
        try:
            assert self.process.wait(PATIENCE) == 0, self.log.read_text()
        finally:
            self.process.kill()

    def connect(self) -> http.client.HTTPConnection:
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)

    def request(self, path: str, body: bytes | None = None, method: str = "", **headers: str) -> tuple[int, bytes]:
        connection = self.connect()
        connection.request(method or ("GET" if body is None else "POST"), path, body, headers)
        with connection.getresponse() as response:
            answer = response.status, response.read()
        connection.close()
        return answer

    def post(self, name: str, **request: object) -> tuple[int, bytes]:
        return self.request(self.base + name, json.dumps(request).encode())

    def ask(self, name: str, **request: object) -> dict[str, Any]:
        status, content = self.post(name, **request)
        assert status == 200, content
        return unpack(content)

    def state(self) -> Any:
        return json.loads(self.request(self.base + "state")[1])

    def edit(self, path: Path, text: str) -> Any:
        """Replaces a file as editors do, and gives the state once that has made a new program or new errors."""

        def outcome(state: Any) -> object:
            return state["version"], state["errors"]

        before = outcome(self.state())
        path.with_suffix(".new").write_text(text)
        path.with_suffix(".new").replace(path)
        return wait_for(lambda: outcome(state := self.state()) != before and state, self.state)


class Browser:
    def __init__(self, downloads: Path):
        from selenium import webdriver
        from selenium.webdriver.chrome.service import Service

        options = webdriver.ChromeOptions()
        # It needs no sandbox for our own page, and root cannot have one. WebGL runs on the CPU.
        for flag in (
            "--headless=new --no-sandbox --disable-dev-shm-usage --enable-unsafe-swiftshader --remote-debugging-pipe "
            "--disable-gpu-compositing --disable-background-networking --disable-component-update --no-proxy-server"
        ).split():
            options.add_argument(flag)
        options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
        options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
        options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
        driver = shutil.which("chromedriver")
        assert driver, "install chromium and chromium-driver, as scripts/test does"
        self.driver = webdriver.Chrome(service=Service(driver), options=options)
        self.driver.set_script_timeout(PATIENCE)
        self.downloads = downloads
        self.command("Emulation.setFocusEmulationEnabled", enabled=True)
        self.resize(1100, 760)

    def __enter__(self) -> "Browser":
        return self

    def __exit__(self, *failure: object) -> None:
        self.driver.quit()

    def command(self, name: str, **parameters: object) -> Any:
        return self.driver.execute_cdp_cmd(name, parameters)

    def resize(self, width: int, height: int) -> None:
        self.command(
            "Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False
        )

    def script(self, text: str, *arguments: object) -> Any:
        return self.driver.execute_script(text, *arguments)

    def open(self, url: str) -> None:
        self.driver.get(url)
        self.settle()

    def settle(self) -> None:
        """Waits until the page has nothing more to ask or to draw."""
        self.driver.execute_async_script("""
            const done = arguments[0];
            const look = (calm) => calm > 1 ? done() : requestAnimationFrame(
                () => look(document.body.dataset.state === "busy" ? 0 : calm + 1));
            look(0);""")

    def find(self, selector: str) -> Any:
        return self.driver.find_element("css selector", selector)

    def text(self, selector: str) -> str:
        """What an element shows, or holds if it is a field."""
        code = (
            "const e = document.querySelector(arguments[0]); return e.checkVisibility() ? e.value ?? e.textContent : ''"
        )
        return str(self.script(code, selector))

    def place(self, selector: str, across: float = 0.5, down: float = 0.5) -> tuple[float, float]:
        code = "const e = document.querySelector(arguments[0]); e.scrollIntoView({block: 'nearest'});"
        box = self.script(code + "return e.getBoundingClientRect().toJSON()", selector)
        return box["x"] + across * box["width"], box["y"] + down * box["height"]

    def mouse(self, kind: str, x: float, y: float, **details: object) -> None:
        self.command("Input.dispatchMouseEvent", type=f"mouse{kind}", x=x, y=y, **details)

    def drag(self, start: tuple[float, float], dx: float, dy: float, *, shift: bool = False, moves: int = 3) -> None:
        x, y = start
        held = {"button": "left", "modifiers": 8 * shift}
        self.mouse("Pressed", x, y, buttons=1, clickCount=1, **held)
        for move in range(1, moves + 1):
            self.mouse("Moved", x + dx * move / moves, y + dy * move / moves, buttons=1, **held)
        self.mouse("Released", x + dx, y + dy, clickCount=1, **held)
        self.settle()

    def click(self, selector: str) -> None:
        self.drag(self.place(selector), 0, 0, moves=0)

    def wheel(self, selector: str, pixels: float) -> None:
        self.script("addEventListener('wheel', () => window.hasTurned = true, {once: true}); window.hasTurned = false")
        self.mouse("Wheel", *self.place(selector), deltaX=0, deltaY=pixels)
        wait_for(lambda: self.script("return window.hasTurned"))
        self.settle()

    def press(self, selector: str, *keys: str) -> None:
        self.find(selector).send_keys(*keys)
        self.settle()

    def enter(self, selector: str, text: str) -> None:
        """Types over what a field holds."""
        from selenium.webdriver import Keys

        self.press(selector, Keys.CONTROL, "a", Keys.NULL, text, Keys.ENTER)

    def picture(self) -> NDArray[np.uint8]:
        """The canvas's own pixels, as `a[y, x, rgb]`."""
        width, text = self.script("""
            const picture = document.querySelector("#stage .picture");
            const context = new OffscreenCanvas(picture.width, picture.height).getContext("2d");
            context.drawImage(picture, 0, 0);
            const bytes = context.getImageData(0, 0, picture.width, picture.height).data;
            let text = "";
            for (let i = 0; i < bytes.length; i += 8192) text += String.fromCharCode(...bytes.subarray(i, i + 8192));
            return [picture.width, btoa(text)];""")
        return np.frombuffer(base64.b64decode(text), np.uint8).reshape(-1, width, 4)[..., :3]

    def faults(self) -> list[str]:
        """Uncaught exceptions and breaches of the page's policy, since the last call."""
        return [entry["message"] for entry in self.driver.get_log("browser") if entry["source"] != "network"]
