"""The three learned models: where they come from, and how they are checked."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Literal
from urllib.parse import urljoin

from shared.errors import Refusal

FeatureSet = Literal["built-in", "learned"]

ANSWER_SECONDS = 8  # for a server to begin its answer
DOWNLOAD_SECONDS = 300  # for one whole file
LARGEST_MODEL = 50_000_000
MOST_REDIRECTS = 5


@dataclass(frozen=True)
class ModelFiles:
    yunet: Path
    sface: Path
    minifasnet: Path


@dataclass(frozen=True)
class Published:
    name: str
    url: str
    digests: tuple[str, ...]  # SHA-256 of the file at the URL, then of other exports of the same weights


PUBLISHED = (
    Published(
        "face_detection_yunet_2023mar.onnx",
        "https://huggingface.co/opencv/face_detection_yunet/resolve/main/face_detection_yunet_2023mar.onnx",
        ("8f2383e4dd3cfbb4553ea8718107fc0423210dc964f9f4280604804ed2552fa4",),
    ),
    Published(
        "face_recognition_sface_2021dec_int8bq.onnx",
        "https://huggingface.co/opencv/face_recognition_sface/resolve/main/"
        "face_recognition_sface_2021dec_int8bq.onnx",
        ("fb143eea07838aa532d1c95df5f69899974ea0140e1fba05e94204be13ed74ee",),
    ),
    Published(
        "MiniFASNetV2.onnx",
        "https://huggingface.co/yakhyo/uniface-weights/resolve/main/minifasnet_v2.onnx",
        (
            "b32929adc2d9c34b9486f8c4c7bc97c1b69bc0ea9befefc380e4faae4e463907",
            "4eed38f0bde33c9b805942a5f25e42ce1161e2bda545254be622be957727794e",
        ),
    ),
)


def feature_set_of(models: ModelFiles | None) -> FeatureSet:
    return "built-in" if models is None else "learned"


def find_models(folder: Path) -> ModelFiles | None:
    """Returns the checked models, or None if the folder holds none. It refuses a partial or damaged set."""
    if not any((folder / model.name).exists() for model in PUBLISHED):
        return None
    for model in PUBLISHED:
        if not _is_intact(folder, model):
            fault = "is damaged" if (folder / model.name).exists() else "is missing"
            raise Refusal(f"{folder / model.name} {fault}: save {model.url} under that name")
    return ModelFiles(*(folder / model.name for model in PUBLISHED))


def download_models(folder: Path) -> ModelFiles:
    """Fetches what is missing or damaged. The folder changes only once every file has arrived."""
    import tempfile

    wanted = [model for model in PUBLISHED if not _is_intact(folder, model)]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder) as arrivals:
            for arrived in [_download(model, Path(arrivals)) for model in wanted]:
                arrived.replace(folder / arrived.name)
    except OSError as error:
        raise Refusal(f"cannot save the models in {folder}: {error.strerror}") from error
    return ModelFiles(*(folder / model.name for model in PUBLISHED))


def _is_intact(folder: Path, model: Published) -> bool:
    try:
        with (folder / model.name).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest() in model.digests
    except OSError:
        return False


def _download(model: Published, folder: Path) -> Path:
    # Imported here, because every command loads this module and few of them download.
    from shared.http_client import HttpFailure, http_call

    url = model.url
    try:
        # The body is left unread at first, so that a silent network costs seconds and not minutes.
        for _ in range(MOST_REDIRECTS):
            answer = http_call("GET", url, seconds=ANSWER_SECONDS, use_proxy=True)
            if not 300 <= answer.status < 400:
                break
            url = urljoin(url, answer.headers.get("location", ""))
        if answer.status == 200:
            answer = http_call("GET", url, seconds=DOWNLOAD_SECONDS, most_bytes=LARGEST_MODEL, use_proxy=True)
    except HttpFailure as failure:
        raise Refusal(f"cannot download {model.name}: no answer from {model.url} ({failure})") from failure
    if answer.status != 200:
        raise Refusal(f"cannot download {model.name}: {model.url} answered {answer.status}")
    if hashlib.sha256(answer.body).hexdigest() != model.digests[0]:
        raise Refusal(f"the download of {model.name} has the wrong SHA-256 and was discarded")
    (folder / model.name).write_bytes(answer.body)
    return folder / model.name
