"""Filling in the admin's forms as a browser would: whatever is not changed is sent as it was shown."""

from bs4 import BeautifulSoup
from django.urls import reverse


class Form:
    def __init__(self, client, address, response=None):
        self.client, self.address = client, address
        self.page = BeautifulSoup((response or client.get(address)).content, "html.parser")
        self.values = form_values(self.page.select_one("form[data-guard]"))

    def add(self, prefix, **fields):
        """Press "Add", and fill in the new row."""
        [number] = self.values[f"{prefix}-TOTAL_FORMS"]
        blank = self.page.find(attrs={"name": f"{prefix}-__prefix__-position"}).find_parent("template")
        self.values |= {name.replace("__prefix__", number): value for name, value in form_values(blank, True).items()}
        self.values |= {f"{prefix}-{number}-{name}": value for name, value in ({"position": number} | fields).items()}
        self.values[f"{prefix}-TOTAL_FORMS"] = [str(int(number) + 1)]
        return self

    def send(self, changes=None):
        """None once saved, or else the form as it is shown again."""
        response = self.client.post(self.address, self.values | (changes or {}))
        return None if response.status_code == 302 else Form(self.client, self.address, response)

    @property
    def faults(self):
        return " ".join(fault.get_text(" ") for fault in self.page.select(".cm-problem, .errorlist"))


def form_values(parent, in_template=False):
    values = {}
    for control in parent.find_all(["input", "select", "textarea"], attrs={"name": True}):
        if ("__prefix__" in control["name"] and not in_template) or control.has_attr("disabled"):
            continue
        if control.name == "select":
            value = (control.find(selected=True) or control.option)["value"]
        elif control.name == "textarea":
            value = "".join(control.contents).removeprefix("\n").replace("\n", "\r\n")
        elif control.get("type") == "file" or (control.get("type") == "checkbox" and not control.has_attr("checked")):
            continue
        else:
            value = control.get("value", "on" if control.get("type") == "checkbox" else "")
        values.setdefault(control["name"], []).append(value)
    return values


def section(client, study, name):
    return Form(client, reverse("admin:design_section", args=[study.pk, name]))


def outline(client, study):
    return BeautifulSoup(client.get(reverse("admin:steps", args=[study.pk])).content, "html.parser")


def step(client, study, which):
    """The form of the step at this place in the outline or, given a kind, of a new one."""
    if isinstance(which, str):
        return Form(client, reverse("admin:step", args=[study.pk, which, "new"]))
    return Form(client, outline(client, study).select(".cm-step:not(.cm-fixed) a.cm-title")[which]["href"])


def press(client, study, place, action, page=None):
    """Move or remove a step, and give the page that follows."""
    values = form_values((page or outline(client, study)).select("ol form")[place])
    return client.post(reverse("admin:steps", args=[study.pk]), values | {"action": action}, follow=True)
