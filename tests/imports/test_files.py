import io
import json
import zipfile
from datetime import UTC, datetime

import openpyxl
import pytest

from accounts.errors import Invalid
from imports.dates import DateOrder
from imports.kinds.plain_facts import FactEntry
from imports.records import MAX_BYTES, MAX_ROWS
from tests.imports.running import read_file, said

TEA = {"text": "Likes tea, with milk.", "user": "007"}
MEM0 = {"id": "m1", "memory": TEA["text"], "user_id": "007", "agent_id": None, "metadata": None}


def rows(data, **hints):
    return [record.fields for record in read_file(data, **hints).records]


def workbook(*sheets, formats=None):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for lines in sheets:
        sheet = book.create_sheet()
        for line in lines:
            sheet.append(line)
        for cell, number_format in (formats or {}).items():
            sheet[cell].number_format = number_format
    book.save(saved)
    return saved.getvalue()


def zipped(name, content):
    saved = io.BytesIO()
    with zipfile.ZipFile(saved, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return saved.getvalue()


@pytest.mark.parametrize(
    "text",
    [
        'text,user\n"Likes tea, with milk.",007\n',
        '\ufeffText,User ID\r\n"Likes tea, with milk.",007\r\n,\r\n',
        'user, text\r007, "Likes tea, with milk."',
        "text;user\nLikes tea, with milk.;007",
        "sep=;\ntext;user;notes\nLikes tea, with milk.;007;",
        "text\tuser\t\t\nLikes tea, with milk.\t007\t\t",
        'Memory\n\nuser,text\n\n007,"Likes tea, with milk."',
        'Memory,\n,\nuser,text\n007,"Likes tea, with milk."',
        'text,user\nText,User\n"Likes tea, with milk.",007\ntext,user',
        'text,user\nuser,text\n007,"Likes tea, with milk."',
        'text,user,topic\n"Likes tea, with milk.",007,NULL',
        "# Memory\n\n| User | Memory |\n|:--|---:|\n| 007 | Likes tea, with milk. |\n",
        'text,user\n"Likes tea, with milk.",007'.encode("utf-16"),
        json.dumps({"user_id": "007", "count": 1, "memories": [TEA["text"]]}),
        json.dumps(TEA) + "\r\n\r\n",
        json.dumps([TEA], indent=2),
        json.dumps(TEA | {"items": ["Teapot"]}),
        json.dumps(MEM0 | {"user_id": None, "metadata": {"user_id": "007"}}),
        f"// Exported on Monday\n{json.dumps([TEA])}",
        f"```json\n{json.dumps([TEA])}\n```\n",
        '```csv\ntext,user\n"Likes tea, with milk.",007\n```',
        json.dumps({"results": [MEM0]}),
        json.dumps([{"memory": TEA["text"], "userId": "007"}]),
    ],
)
def test_one_row_reads_the_same_however_it_is_saved(text):
    (row,) = rows(text)
    assert {name: value.strip() for name, value in row.items()} == TEA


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


@pytest.mark.parametrize(
    "row",
    [
        "ben,support,Eats fish, except tuna.,,",
        "ben,support,Eats fish,except tuna.,,",
        "ben,support,Eats fish, except tuna.,",
        "support,Eats fish.,,",
        "Total: 1",
    ],
)
def test_a_row_that_has_slipped_is_not_guessed_at(row):
    assert rows(f"user,agent,text,topic,always\n{row}") == [None]


@pytest.mark.parametrize("user", ["#N/A", "#REF!", "1.23457E+11"])
def test_an_id_that_a_spreadsheet_has_spoilt_is_nobodys(user):
    assert said(f"text,User ID\nLikes tea.,{user}") == ["damaged_cell User ID"]


def test_a_total_is_not_somebodys_fact():
    assert said("user,text\nana,Likes tea.\nTotal,1") == ["Likes tea.", "bad_value text"]


def test_a_column_can_be_given_our_name():
    file = "Kunde;Notiz;user;Stadt\n007;Likes tea, with milk.;Anna;Bonn"
    contents = read_file(file, columns={"user": "kunde", "text": "Notiz"})
    assert contents.records[0].fields == TEA
    assert contents.ignored_columns == ["user", "Stadt"]
    with pytest.raises(Invalid, match="no column “client”"):
        read_file("text\nLikes tea.", columns={"user": "client"})


@pytest.mark.parametrize(
    ("mark", "why"),
    [
        ({"event": "DELETE"}, "marked_removed event"),
        ({"state": "deleted"}, "marked_removed state"),
        ({"state": "paused"}, "marked_removed state"),
        ({"is_deleted": 1}, "marked_removed is_deleted"),
        ({"enabled": False}, "marked_removed enabled"),
        ({"role": "assistant"}, "not_the_persons role"),
        ({"attributed_to": "Assistant"}, "not_the_persons attributed_to"),
        ({"metadata": {"role": "assistant"}}, "not_the_persons role"),
        ({"event": "ADD", "state": "Ohio", "role": "user", "enabled": True}, TEA["text"]),
    ],
)
def test_a_row_that_was_removed_or_is_an_assistants_is_skipped(mark, why):
    assert said(json.dumps(TEA | mark)) == [why]


def test_only_a_memorys_last_event_counts():
    events = [
        ("1", "ADD", "Likes tea."),
        ("2", "ADD", "Plays chess."),
        ("1", "DELETE", "Likes tea."),
    ]
    file = [dict(zip(("id", "event", "memory"), event, strict=True)) for event in events]
    assert said(json.dumps(file)) == ["changed_later event", "Plays chess.", "marked_removed event"]


def test_a_workbook_is_read_as_it_is_shown():
    day = datetime(2026, 3, 5, tzinfo=UTC)
    sheet = [
        ["Customer memory"],
        [],
        ["User", "Text", "Date", "Always"],
        [7, TEA["text"], day.date(), True],
        [12.0, "Plays chess."],
        [1234567890123456789, "Plays the cello."],
    ]
    file = workbook([["Read me first"]], sheet, formats={"A4": "000"})
    first, second, third = read_file(file).records
    assert (first.number, first.fields) == (4, TEA | {"said_at": day.isoformat(), "always": "True"})
    assert second.fields == {"user": "12", "text": "Plays chess."}
    assert third.obstacle.reasons[0].code == "damaged_cell"


def test_openmemorys_export_gives_the_persons_id_and_not_its_database_key():
    row = {"user_id": "7c1e", "app_id": "9a", "content": TEA["text"], "state": "active"}
    export = {"user": {"id": "7c1e", "user_id": "007"}, "apps": [], "memories": [row]}
    page = {"items": [row | {"user_id": "007", "created_at": 1790000000}], "total": 1, "page": 1}
    contents = read_file(zipped("memories.json", json.dumps(export)))
    assert (contents.format, contents.records[0].fields) == ("openmemory", TEA)
    assert rows(json.dumps(page)) == [TEA | {"said_at": "2026-09-21T14:13:20+00:00"}]


def test_graphitis_facts_end_when_it_says_so():
    edge = {"uuid": "e", "name": "LIKES", "fact": "Ana likes tea", "group_id": "ana"}
    edge |= {"valid_at": "2020-01-01T00:00:00Z", "invalid_at": None, "expired_at": None}
    ends = [
        {},
        {"invalid_at": "2999-01-01"},
        {"invalid_at": "2021-01-01"},
        {"expired_at": "2021-01-01"},
    ]
    file = json.dumps({"facts": [edge | end for end in ends]})
    contents = read_file(file)
    assert (contents.format, contents.possible_owners) == ("graphiti", {"group_id": {"ana"}})
    assert [entry(**row).is_over for row in rows(file)] == [False, False, True, True]


def test_a_graphs_observations_and_relations_say_whom_they_are_about():
    graph = [
        {"type": "entity", "name": "default_user", "observations": ["Likes tea", "Plays chess"]},
        {"type": "entity", "name": "Jo_Lee", "observations": ["Speaks Thai", "Jo Lee sings"]},
        {"type": "relation", "from": "default_user", "to": "Acme", "relationType": "works_at"},
        {"type": "relation", "from": "Jo_Lee", "to": "ana", "relationType": "reportsTo"},
    ]
    assert said("\n".join(map(json.dumps, graph)), user="ana") == [
        *("Likes tea", "Plays chess", "Jo Lee: Speaks Thai", "Jo Lee sings"),
        *("Works at Acme.", "Jo Lee reports to the user."),
    ]


def test_a_cell_that_was_disarmed_is_read_as_it_was():
    assert rows("text,user\n'=A\\|B is a pun.,'+351") == [
        {"text": "=A|B is a pun.", "user": "+351"}
    ]


@pytest.mark.parametrize(
    ("data", "complaint"),
    [
        (b"", "no rows"),
        (b"name, note\nana, Marzipan", "No header row"),
        (b"%PDF-1.7 Marzipan", "UTF-8"),
        (b"PK\x03\x04Marzipan", "damaged"),
        pytest.param(zipped("word/document.xml", "Marzipan"), "neither", id="docx"),
        pytest.param(zipped("xl/workbook.xml", "Marzipan"), "damaged", id="broken"),
        pytest.param(zipped("memories.json", " " * (MAX_BYTES + 1)), "MB. Split", id="bomb"),
        pytest.param(workbook(*[[["text"], ["Marzipan"]]] * 2), "Sheets 2 and 3", id="sheets"),
        (b"name,note\nana,Marzipan", "No header row"),
        (b"text,user\n", "no rows"),
        (b'{"results": []}', "no rows"),
        (b"text,user,User\nMarzipan,a,b", "Two columns"),
        (b'text\nLikes tea.\n"Marzipan\nPlays chess.', "Row 3"),
        (b'{"text": "Tea"}\n{"text": Marzipan}', "Line 2"),
        pytest.param(b"[" * 100_000, "Line 1", id="deep"),
        ("text\nCafé".encode("cp1252"), "UTF-8"),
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


def days(*written, **hints):
    file = "text;Created At\n" + "".join(f"Likes tea.;{each}\n" for each in written)
    return [
        row.obstacle.reasons[0].code if row.obstacle else row.fields["said_at"][:16]
        for row in read_file(file, **hints).records
    ]


@pytest.mark.parametrize(
    "written",
    [
        *("2026-03-25", "2026-03-25T02:00+02:00", "2026/03/25", "2026-03-25 00:00:00 UTC"),
        *("25 Mar 2026", "March 25th, 2026", "25-Mar-26", "3/25/2026", "25/03/2026", "25.3.26"),
        *("3/25/26 12:00 AM", "1774396800", "1774396800000", "1774396800.25", "20260325"),
        "Wed Mar 25 2026 02:00:00 GMT+0200 (Eastern European Standard Time)",
    ],
)
def test_clear_dates_are_read(written):
    assert days(written) == ["2026-03-25T00:00"]


@pytest.mark.parametrize(
    "written", ["March 2026", "25 March", "2026-25-03", "2026-03-25 10:00 CST", "46106", "soon"]
)
def test_a_date_is_never_completed_by_a_guess(written):
    assert days(written) == ["bad_value"]


def test_a_column_has_one_order_of_day_and_month():
    assert days("05/03/2026", "25/03/2026")[0] == "2026-03-05T00:00"
    assert days("05/03/2026", "3/25/2026")[0] == "2026-05-03T00:00"
    assert days("05/03/2026", "05/05/2026") == ["unclear_date", "2026-05-05T00:00"]
    assert days("25/03/2026", "3/25/2026") == ["mixed_dates"] * 2
    told = days("05/03/2026", "25/03/2026", date_order=DateOrder.MONTH_FIRST)
    assert told == ["2026-05-03T00:00", "bad_value"]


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


@pytest.mark.parametrize(
    "plain", ["## Backend\n- Icons are SVG.", "user,text\nana,Likes tea.", '[\n"Likes tea."\n]']
)
def test_a_file_saved_from_a_terminal_reads_as_it_looked(plain):
    coloured = "\n".join(f"\x1b[1;32m{line}\x1b[0m" for line in plain.splitlines())
    assert said(coloured, is_rules=True) == said(plain, is_rules=True)
