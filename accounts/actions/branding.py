"""Setting the logo and accent colour of a tenant's portal."""

import hashlib
import re
from io import BytesIO

from django.utils.translation import gettext_lazy as _
from PIL import Image, ImageOps

from accounts.actor import Actor
from accounts.errors import Invalid
from audit import chain
from audit.vocabulary import Action

MAX_LOGO_BYTES = 1024 * 1024
LOGO_TOO_LARGE = _("The file is over 1 MB. Choose a smaller one.")
MAX_LOGO_SIDE = 4096
_STORED_SIZE = (640, 128)  # Four times what a page shows.


def set_branding(actor: Actor, *, accent: str, logo: bytes | None = None) -> None:
    """An empty `accent` or `logo` brings ours back. With no `logo`, the present one stays."""
    actor.require_admin()
    if not re.fullmatch(r"(#[0-9a-fA-F]{6})?", accent):
        raise Invalid("accent", _("Write the colour as # and six digits or letters, like #1d4ed8."))
    values: dict[str, object] = {"accent": accent.lower()}
    if logo is not None:
        png = logo and _redrawn(logo)
        values |= {"logo": png, "logo_digest": hashlib.sha256(png).hexdigest() if png else ""}
    with chain.writing(actor):
        actor.tenant.brandings.update_or_create(defaults=values)
        chain.record(actor, Action.TENANT_CHANGED, target=actor.tenant.pk)


def _redrawn(upload: bytes) -> bytes:
    """A small PNG of the upload's pixels, so that nothing else in the file is ever served."""
    if len(upload) > MAX_LOGO_BYTES:
        raise Invalid("logo", LOGO_TOO_LARGE)
    too_wide = _("The image is over %(most)d pixels wide or high.") % {"most": MAX_LOGO_SIDE}
    try:
        with Image.open(BytesIO(upload), formats=["PNG", "JPEG", "WEBP"]) as image:
            if max(image.size) > MAX_LOGO_SIDE:
                raise Invalid("logo", too_wide)
            pixels = ImageOps.exif_transpose(image).convert("RGBA")
    except Image.DecompressionBombError:
        raise Invalid("logo", too_wide) from None
    except (OSError, SyntaxError, ValueError):
        raise Invalid("logo", _("This is not a whole PNG, JPEG or WebP image.")) from None
    pixels.thumbnail(_STORED_SIZE)
    pixels.info.clear()
    png = BytesIO()
    pixels.save(png, "PNG")
    return png.getvalue()
