import json
from datetime import UTC, datetime

import pytest

from accounts.errors import Invalid
from audit.signing import Keyring
from imports import files
from imports.files import MAX_BYTES, MAX_ROWS
from imports.kinds.plain_facts import FactEntry

TEA = {"text": "Likes tea, with milk.", "user": "007"}
MEM0 = {"id": "m1", "memory": TEA["text"], "user_id": "007", "agent_id": None, "metadata": None}


def read_file(data):
    return files.read_file(data, Keyring([]))


def rows(text):
    return [record.fields for record in read_file(text.encode()).records]


@pytest.mark.parametrize(
    "text",
    [
        'text,user\n"Likes tea, with milk.",007\n',
        '\ufeffText,User ID\r\n"Likes tea, with milk.",007\r\n,\r\n',
        'user, text\r007, "Likes tea, with milk."',
        "text;user\nLikes tea, with milk.;007",
        "sep=;\ntext;user;notes\nLikes tea, with milk.;007",
        "text\tuser\t\t\nLikes tea, with milk.\t007\t\t",
        'Memory\n\nuser,text\n\n007,"Likes tea, with milk."',
        'Memory,\n,\nuser,text\n007,"Likes tea, with milk."',
        json.dumps(TEA) + "\r\n\r\n",
        json.dumps([TEA], indent=2),
        json.dumps({"results": [MEM0]}),
        json.dumps([{"memory": TEA["text"], "userId": "007"}]),
    ],
)
def test_one_row_reads_the_same_however_it_is_saved(text):
    assert rows(text) == [TEA]


@pytest.mark.parametrize("join", [json.dumps, lambda pages: "\n".join(map(json.dumps, pages))])
def test_mem0s_pages_are_read_in_turn(join):
    pages = [{"count": 2, "next": "page-2", "results": [MEM0]}, {"next": None, "results": [MEM0]}]
    contents = read_file(join(pages).encode())
    assert (contents.format, [record.number for record in contents.records]) == ("mem0", [1, 2])


def test_rows_are_numbered_as_a_spreadsheet_shows_them():
    contents = read_file(b'Title\ntext,steps\nOne,"a\nb"\n\nTwo,')
    assert [record.number for record in contents.records] == [3, 5]


def test_a_download_that_was_padded_is_still_the_same_persons():
    (row,) = rows("record, id, user, text, details\nfact, , ana, Likes tea., {}")
    assert row["user"] == "ana"


def test_a_row_that_has_slipped_is_not_guessed_at():
    assert rows("text,user\nLikes tea, with milk.,007") == [None]


def test_a_cell_that_was_disarmed_is_read_as_it_was():
    assert rows("text,user\n'=A\\|B is a pun.,'+351") == [
        {"text": "=A|B is a pun.", "user": "+351"}
    ]


@pytest.mark.parametrize(
    ("data", "complaint"),
    [
        (b"", "No header row"),
        (b"name,note\nana,Marzipan", "No header row"),
        (b"text,user\n", "no rows"),
        (b'{"results": []}', "no rows"),
        (b"text,user,User\nMarzipan,a,b", "Two columns"),
        (b'text\nLikes tea.\n"Marzipan\nPlays chess.', "Row 3"),
        (b'{"text": "Tea"}\n{"text": Marzipan}', "Line 2"),
        pytest.param(b"[" * 100_000, "Line 1", id="deep"),
        ("text\nCafé".encode("cp1252"), "UTF-8"),
        ("text\nTea".encode("utf-16"), "UTF-8"),
        (b'{"format": "memoryadmin.person", "version": 99}', "newer version"),
        pytest.param(b"text\n" + b"a\n" * (MAX_ROWS + 1), "rows. Split it", id="long"),
        pytest.param(b" " * (MAX_BYTES + 1), "MB. Split it", id="big"),
    ],
)
def test_a_bad_file_is_explained_without_quoting_it(data, complaint):
    with pytest.raises(Invalid, match=complaint) as raised:
        read_file(data)
    assert "Marzipan" not in str(raised.value)


def entry(**fields):
    return FactEntry(TEA | {"agent": "helper"} | fields)


@pytest.mark.parametrize(
    "written", ["2031-03-05", "2031-03-05T02:00+02:00", "2031/03/05", "5 Mar 2031", "March 5, 2031"]
)
def test_clear_dates_are_read(written):
    assert entry(expires_at=written).draft.expires_at == datetime(2031, 3, 5, tzinfo=UTC)


@pytest.mark.parametrize(
    "fields",
    [
        {"expires_at": "05/03/2031"},
        {"expires_at": "47912"},
        {"said_at": "0001-01-01T00:00+14:00"},
        {"always": "maybe"},
        {"text": ["Likes tea."]},
        {"text": "\u200b"},
        {"text": "nul\x00"},
        {"user": "half \ud800"},
        {"user": ""},
        {"type": "opinion"},
        {"steps": {"first": "Ask"}},
    ],
)
def test_a_value_that_is_unclear_names_its_field(fields):
    assert entry(**fields).faults == list(fields)
