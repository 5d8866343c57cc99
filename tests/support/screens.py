"""Draw small screens for tests of the pixel locator."""

from PIL import Image, ImageDraw, ImageFont

BACKGROUND = (30, 40, 70)


def screen(*labels, size=(640, 360), font_size=28):
    """A screen with each (text, x, y) centred on its point."""
    image = Image.new("RGB", size, BACKGROUND)
    for text, x, y in labels:
        ImageDraw.Draw(image).text((x, y), text, "white", ImageFont.load_default(font_size), anchor="mm")
    return image
