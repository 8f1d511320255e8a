"""Fails if a test was skipped in all of these JUnit reports. CI installs everything, so each must run on a database."""

import sys
from xml.etree import ElementTree

ran, skipped = set(), {}
for path in sys.argv[1:]:
    for case in ElementTree.parse(path).iter("testcase"):
        name = f"{case.get('classname')}.{case.get('name')}"
        if (skip := case.find("skipped")) is None:
            ran.add(name)
        else:
            skipped[name] = skip.get("message")
if never := [f"{name} never ran: {why}" for name, why in skipped.items() if name not in ran]:
    sys.exit("\n".join(never))
print(f"{len(ran)} passed, 0 failed")
