"""Makes one call to Apprise. It runs as a program of its own, with JSON as its input and output."""

import base64
import json
import sys
from typing import Any

import apprise
from apprise.attachment.memory import AttachMemory


def call(url: str, title: str, body: str, picture: str | None) -> dict[str, Any]:
    """With no body, it only checks the address."""
    service = apprise.Apprise.instantiate(url)
    if service is None:
        return {"service": "", "fault": "Apprise does not understand the address"}
    fault = ""
    if body:
        attachment = None
        if picture and service.attachment_support:
            attachment = AttachMemory(base64.b64decode(picture), "visit.jpg", "image/jpeg")
        result = apprise.Apprise(service).notify(
            body, title, apprise.NotifyType.WARNING, apprise.NotifyFormat.TEXT, attach=attachment
        )
        if not result:
            fault = next((entry.message for entry in result.logs()), "it was not accepted")
    return {"service": str(service.service_name), "fault": fault}


if __name__ == "__main__":
    json.dump(call(**json.load(sys.stdin)), sys.stdout)
