"""From a file's bytes to text. An encoding is guessed only where the guess is safe."""

import codecs
import re

from tasks.errors import BadInput

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_CODE_PAGES = (
    *("cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257"),
    *("cp932", "gb18030", "cp949", "cp950", "mac_roman", "cp850"),
)
_COMMON_LETTERS = {
    "cp1251": "оеаинтсрвл",
    "cp1253": "αοιετσνηυρπκ",
    "cp932": "のにはをたがでてとしれさあるいかなすまっもンースルトイ",
    "gb18030": "的一是不了在人有我他这个们中来上大为和国地到以说时要就出会可也很好",
    "cp949": "이다의는에을를하가고지한로기서사은도리자어대인수나시정",
}
_WORD = re.compile(rb"[A-Za-z\x80-\xff](?:[A-Za-z\x80-\xff]|(?<=[\x80-\xff])[@-~])*")
# What text in another code page looks like when it is read as Western European.
_NOT_WESTERN = re.compile(
    r"[\ufffd¤¦¨¯¸¬ˆ˜ƒ†‡‰‹›Ÿ]"
    r"|[À-ÿ]{4}|^[À-ÿ]{3}$|[¡-¿]{2}"
    r"|[a-z][À-ÖØ-ÞŠŒŽ]"
    r"|[£¥©±¹³¼½¾¶§¢][a-zß-ÿ]{2}|[a-zß-ÿ][£¥¡¿±¹³¼½¾¶§¢„‚][a-zß-ÿ]"
)


def unicode_encoding(data: bytes) -> str | None:
    """The encoding that a byte-order mark, or the zero bytes of UTF-16, give away."""
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    even, odd = data[0:2000:2], data[1:2000:2]
    if len(odd) > 1 and odd.count(0) > 0.6 * len(odd) and even.count(0) < 0.1 * len(even):
        return "utf-16-le"
    if len(odd) > 1 and even.count(0) > 0.6 * len(even) and odd.count(0) < 0.1 * len(odd):
        return "utf-16-be"
    return None


def decode(data: bytes, source: str, encoding: str | None, notes: list[str]) -> str:
    """The text, with every line end as a line feed."""
    known = encoding or unicode_encoding(data)
    try:
        text = data.decode(known or "utf-8")
    except LookupError:
        raise BadInput(f"--encoding {known} is not an encoding. Try cp1252 or utf-16.") from None
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        if known:
            raise BadInput(
                f"{source}, line {line} is not {known}. The file may be cut short. "
                "Save it again as UTF-8, or give the right --encoding."
            ) from None
        guess = _code_page(data, f"{source}, line {line}")
        notes.append(f"{source} is not UTF-8. It was read as {guess}; --encoding changes that.")
        text = data.decode(guess)
    text = text.removeprefix("\ufeff").rstrip("\x1a")
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


def _code_page(data: bytes, place: str) -> str:
    if b"\0" in data[:4096]:
        raise BadInput(f"{place} is not text. Give a CSV, TSV, JSON Lines or Parquet file.")
    words = _foreign_words(data)
    in_utf8 = [word for word in words if _reads_as(word, "utf-8")]
    if len(in_utf8) * 2 >= len(words):
        raise BadInput(
            f"{place} is not UTF-8, though other lines are. "
            "Mend that line, or give --encoding to read the whole file in one encoding."
        )
    odd = [word for word in words if _NOT_WESTERN.search(word.decode("cp1252", "replace"))]
    if len(odd) * 20 <= len(words) and _reads_as(data, "cp1252"):
        return "cp1252"
    readable = [page for page in _CODE_PAGES if _reads_as(data, page)]
    if clear := _clear_winner(words, readable):
        return clear
    word = (odd or words)[0][:24]
    readings = {word.decode(page, "replace"): page for page in reversed(readable)}
    listed = ", ".join(f"{text!r} in {page}" for text, page in reversed(readings.items()))
    raise BadInput(
        f"{place} is not UTF-8, and its encoding is ambiguous: one word reads {listed}. "
        "Give the right one with --encoding."
    )


def _foreign_words(data: bytes) -> list[bytes]:
    """A sample of the distinct words that have a byte beyond ASCII."""
    lines = [line for line in data.splitlines() if not line.isascii()][:2000]
    words = dict.fromkeys(word for line in lines for word in _WORD.findall(line))
    return [word for word in words if not word.isascii()][:2000]


def _reads_as(data: bytes, encoding: str) -> bool:
    try:
        data.decode(encoding)
    except UnicodeDecodeError:
        return False
    return True


def _clear_winner(words: list[bytes], pages: list[str]) -> str | None:
    """The one code page in which the words are full of a language's commonest letters."""
    sample = b" ".join(words)
    winners = []
    for page, common in _COMMON_LETTERS.items():
        letters = [c for c in sample.decode(page, "replace") if not c.isascii()]
        share = sum(letter in common for letter in letters) / max(len(letters), 1)
        if page in pages and len(letters) >= 25 and share >= (0.5 if len(common) < 15 else 0.15):
            winners.append(page)
    return winners[0] if len(winners) == 1 else None
