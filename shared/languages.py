"""The languages of the door screen. Each but English has a catalogue in dashboard/screen/translations."""

from shared.errors import Refusal

LANGUAGES = {
    "en": "English",
    "es": "Español",
    "de": "Deutsch",
    "fr": "Français",
    "pt": "Português",
    "zh": "中文",
    "ar": "العربية",
}
_IN_ENGLISH = ("English", "Spanish", "German", "French", "Portuguese", "Chinese", "Arabic")
TABLETS_OWN = "tablet"


def language_code(typed: str) -> str:
    """Takes a code such as de or pt-BR, or a name. Returns "" for the tablet's own language."""
    wanted = typed.strip().casefold().replace("_", "-").partition("-")[0]
    if wanted in ("", TABLETS_OWN):
        return ""
    for (code, name), in_english in zip(LANGUAGES.items(), _IN_ENGLISH, strict=True):
        if wanted in (code, name.casefold(), in_english.casefold()):
            return code
    raise Refusal(f'the door screen does not speak "{typed}": choose {", ".join(LANGUAGES)} or {TABLETS_OWN}')
