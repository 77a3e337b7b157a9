"""Filling in and sending a page's forms as a browser without JavaScript does."""

from dataclasses import dataclass, field
from html.parser import HTMLParser
from urllib.parse import urljoin, urlsplit

from django.urls import resolve


@dataclass
class Button:
    """One way to send a form."""

    page: str
    action: str
    label: str
    fields: list[tuple[str, str]]

    @property
    def view(self):
        path = urlsplit(self.action).path
        return resolve("/" + path.split("/", 3)[3] if path.startswith("/t/") else path).view_name

    def press(self, client, *, follow=True, **typed):
        data = {}
        for name, value in self.fields:
            data.setdefault(name, []).append(value)
        data = {name: value for name, value in (data | typed).items() if value is not None}
        return client.post(self.action, data, follow=follow, headers={"Referer": self.page})


@dataclass
class _Form:
    attributes: dict = field(default_factory=dict)
    fields: list = field(default_factory=list)
    buttons: list = field(default_factory=list)


class _Parser(HTMLParser):
    def __init__(self):
        super().__init__()
        self.forms, self.form, self.text, self.select = {}, _Form(), [], None

    def handle_starttag(self, tag, attributes):
        given = {name: value or "" for name, value in attributes}
        owner = self.forms.setdefault(given["form"], _Form()) if "form" in given else self.form
        if tag == "form":
            self.form = self.forms.setdefault(given.get("id", len(self.forms)), _Form())
            self.form.attributes = given
        elif tag == "input" and "name" in given and given.get("type") != "file":
            # Every row that can be selected is.
            is_ticked = "checked" in given or "data-select" in given
            if is_ticked or given.get("type") not in ("checkbox", "radio"):
                default = "on" if is_ticked else ""
                owner.fields.append((given["name"], given.get("value", default)))
        elif tag == "select":
            self.select = (given["name"], [])
        elif tag == "option":
            self.select[1].insert(0 if "selected" in given else 10**6, given["value"])
        elif tag in ("textarea", "button"):
            self.opened, self.text = (owner, given), []

    def handle_data(self, data):
        self.text.append(data)

    def handle_endtag(self, tag):
        if tag == "form":
            self.form = _Form()
        elif tag == "select":
            name, values = self.select
            self.form.fields += [(name, value) for value in values[:1]]
        elif tag == "textarea":
            owner, given = self.opened
            owner.fields.append((given["name"], "".join(self.text).removeprefix("\n")))
        elif tag == "button":
            owner, given = self.opened
            owner.buttons.append((given, " ".join("".join(self.text).split())))


def buttons(response):
    """Every button on a page that sends a POST."""
    parser, page = _Parser(), response.wsgi_request.get_full_path()
    parser.feed(response.text)
    return [
        Button(
            page,
            urljoin(page, given.get("formaction") or form.attributes.get("action", "")),
            label,
            form.fields + ([(given["name"], given.get("value", ""))] if "name" in given else []),
        )
        for form in parser.forms.values()
        for given, label in form.buttons
        if form.attributes.get("method") == "post"
    ]


def button(response, label):
    """The first button whose words begin with these."""
    found = buttons(response)
    matching = [each for each in found if each.label.startswith(label)]
    assert matching, (label, [each.label for each in found])
    return matching[0]


def notices(response):
    return [str(message) for message in response.context["messages"]]
