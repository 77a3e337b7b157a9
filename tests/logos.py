from io import BytesIO

from PIL import Image


def image(kind="PNG", size=(300, 100), **options):
    file = BytesIO()
    Image.new("RGB", size, "#c2185b").save(file, kind, **options)
    return file.getvalue()
