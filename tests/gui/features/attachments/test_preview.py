import struct
import zlib

import pytest
from PySide6.QtCore import QSize
from PySide6.QtGui import QColor, QImage

from khive_desktop.gui.kit.previews import MOST_CHARACTERS, preview_of

pytestmark = pytest.mark.usefixtures("qapp")


def shown(content):
    return preview_of(memoryview(content), QSize(100, 100))


def red_picture(path, width=400, height=200):
    image = QImage(width, height, QImage.Format.Format_RGB32)
    image.fill(QColor("red"))
    assert image.save(str(path))
    return path.read_bytes()


@pytest.mark.parametrize("suffix", ["png", "jpg", "webp", "tiff", "bmp"])
def test_an_image_is_known_by_its_bytes_and_made_to_fit(tmp_path, suffix):
    image, _, remark = shown(red_picture(tmp_path / f"red.{suffix}"))
    assert (image.size(), remark) == (QSize(100, 50), "400 × 200 pixels")
    assert image.pixelColor(50, 25).red() > 240


def test_an_image_of_too_many_pixels_is_not_decoded(tmp_path):
    png = red_picture(tmp_path / "red.png")
    header = b"IHDR" + struct.pack(">II", 30_000, 30_000) + png[24:29]
    preview = shown(png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:])
    assert (preview.image, preview.remark) == (None, "This image is too large to show: 30,000 × 30,000 pixels.")


@pytest.mark.no_qt_log
def test_an_image_that_is_cut_short_says_so(tmp_path):
    assert "damaged" in shown(red_picture(tmp_path / "red.png")[:100]).remark


def test_a_drawing_loads_no_other_file(tmp_path):
    red_picture(picture := tmp_path / "red.png")
    (sheet := tmp_path / "red.css").write_text("rect { fill: red }")
    image, _, remark = shown(
        f"""<?xml version="1.0"?><?xml-stylesheet type="text/css" href="{sheet}"?>
        <svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" viewBox="0 0 10 10">
        <style>@import url({sheet});</style><defs><rect id="half" width="5" height="10"/></defs>
        <use xlink:href="#half"/>
        <image xlink:href="{picture}" x="5" width="5" height="10" preserveAspectRatio="none"/></svg>""".encode()
    )
    assert [image.pixelColor(x, 50).name() for x in (25, 75)] == ["#000000", "#ffffff"]
    assert "left out" in remark


def test_text_is_shown_as_it_is_and_other_files_are_not():
    for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252"):
        assert shown("BM <b>café</b> <svg".encode(encoding)).text == "BM <b>café</b> <svg"
    long = shown("語".encode() * 100_000)
    assert (long.text, long.remark) == ("語" * MOST_CHARACTERS, "The first 20,000 characters.")
    for content in (b"", b"PK\3\4\0\0", b"%PDF-1.4 plain"):
        preview = shown(content)
        assert (preview.image, preview.text, bool(preview.remark)) == (None, None, True)
