"""Install the browsers and the web server that the end-to-end tests drive, unless on PATH."""

import os
import shutil
import subprocess
import sys

DEBIAN_PACKAGES = {
    "chromium": ("chromium", "chromium-browser", "google-chrome"),
    "firefox-esr": ("firefox-esr", "firefox"),
    "nginx-light": ("nginx", "/usr/sbin/nginx"),
    "webkit2gtk-driver": ("WebKitWebDriver",),
    "xvfb": ("Xvfb",),  # WebKitGTK has no headless mode, so it needs a display.
}


def main() -> None:
    missing = [
        name for name, programs in DEBIAN_PACKAGES.items() if not any(map(shutil.which, programs))
    ]
    if missing and shutil.which("apt-get") and os.geteuid() == 0:
        environment = {**os.environ, "DEBIAN_FRONTEND": "noninteractive"}
        subprocess.run(["apt-get", "update", "-qq"], check=True)
        install = ["apt-get", "install", "-qq", "--yes", "--no-install-recommends"]
        subprocess.run([*install, "fonts-liberation", *missing], env=environment, check=True)
    elif "chromium" in missing:
        # The tests that need Firefox, WebKit or nginx skip, and say so.
        subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"], check=True)


if __name__ == "__main__":
    main()
