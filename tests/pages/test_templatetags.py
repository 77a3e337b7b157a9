import re
from datetime import UTC, date, datetime, timedelta

import pytest
import time_machine
from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.template import Context, Template, TemplateDoesNotExist
from django.urls import path, resolve
from django.utils import timezone, translation

MARKUP = '<img src="x">'
NOW = datetime(2030, 3, 1, 23, 30, tzinfo=UTC)
DAYS = [date(2030, 3, 1), date(2030, 3, 2)]

urlpatterns = [
    path("door/", HttpResponse, name="home"),
    path("door/keys", HttpResponse, name="keys"),
    path("door/keys/new", HttpResponse, name="new-key"),
    path("door/keys-report", HttpResponse, name="report"),
]


def render(source, **context):
    return Template("{% load charts pages tables %}" + source).render(Context(context))


def changes(old, new, side="both"):
    html = render("{% diff old new side %}", old=old, new=new, side=side)
    return re.findall(r"<(del|ins)><span[^>]*>[^<]*</span>(.*?)</\1>", html)


@pytest.mark.parametrize(
    "source",
    [
        "{{ text|reveal }}",
        "{% diff text text %}",
        "{% diff text '' %}",
        "{% diff '' text %}",
        "{% bar_chart text rows %}",
        "{% daily_chart text days series %}",
        "{% include 'components/notice.html' with title=text %}",
        "{% include 'components/code.html' with label=text code=text %}",
    ],
)
def test_markup_stays_text(source):
    html = render(source, text=MARKUP, rows=[(MARKUP, 1)], days=DAYS, series={MARKUP: [1, 2]})
    assert "<img" not in html
    assert "&lt;img" in html


@pytest.mark.parametrize(
    ("old", "new", "removed", "added"),
    [
        ("Works from Lisbon.", "Works from Lima.", "Lisbon", "Lima"),
        ("Needs two approvals now", "Needs one review now", "two approvals", "one review"),
        ("住在北京。", "住在上海。", "北京", "上海"),
        ("वह दिल्ली में है", "वह मुंबई में है", "दिल्ली", "मुंबई"),
    ],
)
def test_diff_marks_whole_changed_words(old, new, removed, added):
    assert changes(old, new) == [("del", removed), ("ins", added)]


def test_each_side_of_a_diff_shows_only_its_own_words():
    assert changes("Likes tea", "Likes coffee", "old") == [("del", "tea")]
    assert changes("Likes tea", "Likes coffee", "new") == [("ins", "coffee")]


@pytest.mark.parametrize("source", ["{{ text|reveal }}", "{% diff text text %}"])
@pytest.mark.parametrize("code", [0x1B, 0x200B, 0x202E, 0x3164, 0xFE01, 0xE0041])
def test_invisible_characters_are_shown(source, code):
    html = render(source, text=f"a{chr(code)}b")
    assert f"U+{code:04X}" in html
    assert chr(code) not in html


def test_ordinary_text_is_left_alone():
    text = "Café 東京\n\tمرحبا"
    assert render("{{ text|reveal }}", text=text) == text


def test_time_is_in_the_current_zone():
    with timezone.override("Asia/Tokyo"):
        html = render("{% when moment 'datetime' %}", moment=NOW)
    assert 'datetime="2030-03-02T08:30:00+09:00"' in html
    assert ">2 Mar 2030, 08:30<" in html


@pytest.mark.parametrize(
    ("hours", "expected"), [(-75, "3\xa0days ago"), (0, "just now"), (5, "in 5\xa0hours")]
)
def test_relative_time_looks_both_ways(hours, expected):
    with time_machine.travel(NOW, tick=False):
        html = render("{% when moment 'relative' %}", moment=NOW + timedelta(hours=hours))
    assert f">{expected}<" in html


def test_no_moment_shows_nothing():
    assert render("{% when moment %}", moment=None) == ""


@pytest.mark.urls(__name__)
@pytest.mark.parametrize(
    ("here", "link", "current"),
    [
        ("/door/keys", "'keys' 'Keys'", ["page"]),
        ("/door/keys/new", "'keys' 'Keys'", ["true"]),
        ("/door/keys-report", "'keys' 'Keys'", []),
        ("/door/keys-report", "'keys' 'Keys' also='home report'", ["true"]),
        ("/door/keys", "'home' 'Home' exact=True", []),
    ],
)
def test_nav_link_knows_when_it_is_current(rf, here, link, current):
    request = rf.get(here)
    request.resolver_match = resolve(here)
    html = render(f"{{% nav_link {link} %}}", request=request)
    assert re.findall(r'aria-current="(\w+)"', html) == current


def test_only_a_message_with_an_undo_tag_gets_a_button():
    sent = [
        messages.Message(messages.SUCCESS, "Stopped.", extra_tags="undo:/undo?fact=1"),
        messages.Message(messages.SUCCESS, "Saved.", extra_tags="other:/elsewhere"),
        messages.Message(messages.SUCCESS, "Pinned."),
    ]
    html = render("{% include 'components/messages.html' %}", messages=sent, csrf_token="token")
    assert re.findall(r'action="(.*?)"', html) == ["/undo?fact=1"]


def test_misspelt_icon_is_an_error():
    assert render("{% icon 'check' %}").startswith("<svg")
    with pytest.raises(TemplateDoesNotExist):
        render("{% icon 'chekc' %}")


def test_bars_scale_to_the_largest_in_any_language():
    with translation.override("de"):
        html = render("{% bar_chart 'Reasons' rows %}", rows=[("a", 8), ("b", 1)])
    assert re.findall(r'<rect[^>]* width="(.*?)"', html) == ["100.00%", "12.50%"]


def test_daily_counts_stack_under_a_round_axis():
    html = render("{% daily_chart 'Writes' days by %}", days=DAYS, by={"a": [20, 0], "b": [10, 4]})
    assert "<span>40</span><span>20</span><span>0</span>" in html
    assert re.findall(r' y="(.*?)" width=".*?" height="(.*?)"', html) == [
        ("50.00%", "50.00%"),
        ("25.00%", "25.00%"),
        ("90.00%", "10.00%"),
    ]


@pytest.mark.parametrize("source", ["{% bar_chart '' rows %}", "{% daily_chart '' days series %}"])
def test_chart_of_zeros_says_so(source):
    assert "Nothing to show" in render(source, rows=[("a", 0)], days=DAYS, series={"a": [0, 0]})


def test_a_cells_label_heads_its_column_in_its_own_table_only():
    html = render(
        "{% table 'First' %}{% for row in rows %}<tr>{% cell 'Name' %}{{ row }}{% endcell %}"
        "{% cell label 'number' %}1{% endcell %}</tr>{% endfor %}{% endtable %}"
        "{% table 'Second' %}<tr>{% cell 'Day' %}{% endcell %}</tr>{% endtable %}",
        rows=[MARKUP, "b"],
        label=MARKUP,
    )
    text = "&lt;img src=&quot;x&quot;&gt;"
    assert re.findall(r'<th scope="col".*?>(.*?)</th>', html) == ["Name", text, "Day"]
    assert re.findall(r'<th scope="row">(.*?)</th>', html) == [text, "b", ""]
    assert html.count(f'<td class="number" data-label="{text}">1</td>') == 2


def test_pagination_keeps_the_filters(rf):
    context = Context({"page": Paginator(range(30), 10).page(2)})
    context.request = rf.get("/", {"q": "tea", "page": 2})
    html = Template("{% include 'components/pagination.html' %}").render(context)
    assert re.findall(r'href="(.*?)"', html) == ["?q=tea&amp;page=1", "?q=tea&amp;page=3"]


def test_error_summary_links_to_each_input():
    class Questions(forms.Form):
        text = forms.CharField()
        audience = forms.ChoiceField(choices=[("one", "One")], widget=forms.RadioSelect)
        agreed = forms.BooleanField()

    html = str(Questions({}))
    inputs = re.findall(r'<input[^>]* id="(.*?)"', html)
    assert re.findall(r'href="#(.*?)"', html) == inputs == ["id_text", "id_audience_0", "id_agreed"]
