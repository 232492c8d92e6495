"""Chromium for tests of pages."""

from contextlib import contextmanager

import pytest

PATIENCE_MS = 60_000


@contextmanager
def browser_page(program, webcam=None, **options):
    """A page that fails the test on a script error or a breach of the content security policy."""
    playwright = pytest.importorskip("playwright.sync_api")
    playwright.expect.set_options(timeout=PATIENCE_MS)
    arguments = ["--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"]
    arguments += [f"--use-file-for-fake-video-capture={webcam}"] if webcam else []
    executable, faults = program("chromium"), []
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=executable, args=arguments)
        page = browser.new_context(**options).new_page()
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        try:
            yield page
        finally:
            browser.close()
    assert not faults
