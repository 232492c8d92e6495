"""Loads OpenVINO, which runs the learned models, with its usage reports switched off."""

import sys

# OpenVINO reports usage while it imports its model converter, and it carries on if that import fails.
for _reporter in ("openvino.tools.ovc", "openvino_telemetry"):
    sys.modules[_reporter] = None  # type: ignore[assignment]

import openvino  # noqa: E402
from openvino import opset13 as operations  # noqa: E402
from openvino import passes, preprocess  # noqa: E402

__all__ = ["openvino", "operations", "passes", "preprocess"]
