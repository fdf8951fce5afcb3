"""The CSV, opened in real spreadsheet programs."""

import os
import subprocess
import zipfile
from xml.etree import ElementTree

import pytest

from tests.support.tools import need

NAMES = [
    *("May 5", "Jan 1", "007", "1e5", "TRUE", "Wahr", "1/2", "3 pm", "12月25日", "=1+1", "$5"),
    *("Ada", "Ada 1000", "B2", "Zoë", "Mia ❤️", "May", "D'Arcy"),
]
MEMOS = [
    *("Dec 25", "(50)", "£20", "3 pm", "3p", "3 P.M.", "20 €", "€ 20", "¥20", "($1,000.50)", "50-"),
    *("25 Dec", "25-Dec-26", "December 25, 2026", "Friday, December 25, 2026", "Fri Dec 25 2026"),
    *("Dec25", "25dec", "Sept 5", "Dec 25th", "Dec 2026", "Dec 25 3:00 pm", "2026-12-25T20:00:00Z"),
    *("25. Dezember", "25. März 2026", "Freitag, 25. Dezember 2026", "1er janvier", "25 août"),
    *("25 de diciembre de 2026", "25 декабря 2026", "2026年12月25日", "1 1/2", "½", "50%", "5 %"),
    *(
        "１２",
        "١٢",
        "1 000",
        "1'000",
        "1.000,5",
        "−5",
        " 12 ",
        "12:30",
        "USD 20",
        "20 EUR",
        "R$ 20",
    ),
    *("kr 20", "20 zł", "true", "False", "FALSCH", "vrai", "#N/A", "#DIV/0!", "#REF!", "#NAME?"),
    *("inf", "NaN", "@SUM(A1)", "+1", "-x", "'quoted'", 'a,"b"', "Lunch for 2", "#1 fan"),
]
_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"


def gnumeric(file):
    return [need("ssconvert"), file, file.with_suffix(".ods")]


def libreoffice(language):
    """With "detect special numbers" on, which is how it turns the most into dates."""
    return lambda file: [
        *(need("soffice"), "--headless", f"--infilter=CSV:44,34,76,1,,{language},false,true"),
        *("--convert-to", "ods", "--outdir", file.parent, file),
    ]


def words_of(node):
    if node.tag == f"{_TEXT}s":
        return " " * int(node.get(f"{_TEXT}c", 1))
    return (node.text or "") + "".join(words_of(it) + (it.tail or "") for it in node)


def opened(program, file, csv):
    """By heading, the type and the text of each cell."""
    file.write_bytes(csv)
    env = {"PATH": os.environ["PATH"], "HOME": file.parent, "LANG": "C.UTF-8"}
    subprocess.run(program(file), env=env, check=True, capture_output=True, timeout=120)
    sheet = ElementTree.fromstring(zipfile.ZipFile(file.with_suffix(".ods")).read("content.xml"))
    rows = [
        [
            ("formula" if it.get(f"{_TABLE}formula") else it.get(f"{_OFFICE}value-type"), text)
            for it in row
            for text in ["".join(map(words_of, it))]
            for _ in range(min(20, int(it.get(f"{_TABLE}number-columns-repeated", 1))))
        ]
        for row in sheet.iter(f"{_TABLE}table-row")
    ]
    headings, *body = (row for row in rows if row[0][0])
    return {heading: [row[n] for row in body] for n, (_, heading) in enumerate(headings) if heading}


@pytest.mark.parametrize(
    "program",
    [gnumeric, *map(libreoffice, (1033, 2057, 1031, 1036))],
    ids=["Gnumeric", *(f"LibreOffice {it}" for it in ("en-US", "en-GB", "de", "fr"))],
)
def test_every_name_and_memo_comes_back_as_text(lite, tmp_path, program):
    payer, payees = lite.register(), [lite.register(name) for name in NAMES]
    paid = [(payees[n % len(payees)], memo) for n, memo in enumerate(MEMOS)]
    for payee, memo in paid:
        lite.post("/v1/transfers", payer, {"to": payee.id, "amount": 1, "memo": memo}).ok()
    csv = lite.get("/v1/audit/ledger.csv?kind=transfer", lite.auditor).body

    def changed(sheet):
        cells = zip(
            sheet["to_name"] + sheet["memo"], [it.name for it, _ in paid] + MEMOS, strict=True
        )
        # Gnumeric hides the apostrophe, and LibreOffice shows it.
        return {
            text for cell, text in cells if cell not in (("string", text), ("string", f"'{text}"))
        }

    sheet = opened(program, tmp_path / "ours.csv", csv)
    assert changed(sheet) == set()
    assert {kind for kind, _ in sheet["amount"]} == {"float"}
    unguarded = changed(opened(program, tmp_path / "unguarded.csv", csv.replace(b",'", b",")))
    assert {"(50)", "007"} <= unguarded
