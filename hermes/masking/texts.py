from collections.abc import Iterable

from ..host import Json
from ..profile import Profile

MASK_SECONDS = 30


class Unchecked(Exception):
    """The texts must not go on."""

    # Hermes does not try a request again that failed with this status.
    status_code = 400


def is_on(profile: Profile) -> bool:
    try:
        manifest = profile.manifest()
        # A manifest of format 1 shows a stored secret only by masking results.
        return bool(manifest.get("masksTexts", manifest.get("results")))
    except (OSError, ValueError):
        return True


def changes_to(profile: Profile, texts: Iterable[str], place: Json, command: str = "") -> dict[str, str]:
    """By each text that holds a secret, what takes its place. `command` is the one that printed them."""
    asked = list(set(texts))
    try:
        body = {"texts": asked, "place": place, "command": command}
        answer = profile.request("/hermes/texts", body, seconds=MASK_SECONDS)
    except Exception as error:
        raise Unchecked(f"Sharelet could not check this for secrets, so it was held back. {error}") from None
    return {asked[index]: masked for index, masked in answer["changed"]}
