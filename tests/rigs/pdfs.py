"""Small PDFs for tests."""

from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject


def write_pdf(file, *pages, title="A Study of Leaves", password=None):
    """A line is a string, or a list of (x, text) for cells that stand in columns."""
    writer = PdfWriter()
    names = {"/Type": "/Font", "/Subtype": "/Type1", "/BaseFont": "/Helvetica"}
    names["/Encoding"] = "/WinAnsiEncoding"
    font = DictionaryObject({NameObject(key): NameObject(name) for key, name in names.items()})
    for number, lines in enumerate(pages):
        page = writer.add_blank_page(612, 792)
        fonts = DictionaryObject({NameObject("/F"): font})
        page[NameObject("/Resources")] = DictionaryObject({NameObject("/Font"): fonts})
        drawn = [_draw(72, 750, 16, title)] if number == 0 and title else []
        for index, line in enumerate(lines):
            cells = [(72, line)] if isinstance(line, str) else line
            drawn += [_draw(x, 700 - 13 * index, 10, text) for x, text in cells]
        content = DecodedStreamObject()
        content.set_data(b"\n".join(drawn))
        page.replace_contents(content)
    if password is not None:
        writer.encrypt(password, "owner", algorithm="AES-256")
    writer.write(file)
    return file


def columns(*rows, step=80):
    return [[(72 + step * i, text) for i, text in enumerate(row) if text] for row in rows]


def _draw(x, y, size, text):
    return f"BT /F {size} Tf {x} {y} Td <{text.encode('cp1252').hex()}> Tj ET".encode()
