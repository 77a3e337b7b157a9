"""The accent colours of static/css/tokens.css, made from a tenant's colour with contrast kept."""

from colorsys import hls_to_rgb, rgb_to_hls
from dataclasses import dataclass

Colour = tuple[int, ...]  # Red, green and blue, from 0 to 255.

READABLE = 4.5  # WCAG AA, for text of any size.


@dataclass(frozen=True)
class Scheme:
    surface: Colour
    sunken: Colour  # The background on which the accent is hardest to read, besides its tint.
    step: float  # The change of lightness that moves a colour away from the backgrounds.


LIGHT = Scheme((0xFF, 0xFF, 0xFF), (0xF0, 0xEF, 0xE9), -0.01)
DARK = Scheme((0x19, 0x1E, 0x1D), (0x23, 0x29, 0x28), 0.01)


def tokens(accent: str) -> dict[str, tuple[str, str]]:
    """Each token's light and dark value, for six hexadecimal digits."""
    light, dark = (_shades(tuple(bytes.fromhex(accent)), scheme) for scheme in (LIGHT, DARK))
    return {name: (f"#{bytes(light[name]).hex()}", f"#{bytes(dark[name]).hex()}") for name in light}


def _shades(colour: Colour, scheme: Scheme) -> dict[str, Colour]:
    pairs = zip(colour, scheme.surface, strict=True)
    tint = tuple(round(0.1 * own + 0.9 * surface) for own, surface in pairs)
    steps, accent = 0, colour
    while min(_contrast(accent, tint), _contrast(accent, scheme.sunken)) < READABLE:
        steps += 1
        accent = _lightened(colour, steps * scheme.step)
    strong = _lightened(accent, 8 * scheme.step)
    return {"accent": accent, "accent-strong": strong, "accent-tint": tint}


def _lightened(colour: Colour, by: float) -> Colour:
    hue, lightness, saturation = rgb_to_hls(*(part / 255 for part in colour))
    parts = hls_to_rgb(hue, min(max(lightness + by, 0), 1), saturation)
    return tuple(round(part * 255) for part in parts)


def _contrast(one: Colour, other: Colour) -> float:
    darker, lighter = sorted(map(_luminance, (one, other)))
    return (lighter + 0.05) / (darker + 0.05)


def _luminance(colour: Colour) -> float:
    red, green, blue = (
        part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4
        for part in (value / 255 for value in colour)
    )
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue
