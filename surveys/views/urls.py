from django.urls import path, re_path

from surveys.views import branding, entry, events_endpoint, journey, links, search, stimuli

_LINK = r"^p/(?P<link>[A-Za-z0-9_-]{22}|[A-Za-z0-9_-]{44})/"

urlpatterns = [
    re_path(_LINK + "$", journey.current, name="journey"),
    path("s/<slug:slug>/", entry.enter, name="enter"),
    re_path(_LINK + "withdraw/$", journey.withdraw, name="withdraw"),
    re_path(_LINK + "opt-out/$", journey.opt_out, name="opt_out"),
    re_path(_LINK + "contact/$", journey.contact, name="contact"),
    re_path(_LINK + f"(?P<kind>{stimuli.KINDS})/$", journey.stimulus_file, name="stimulus_file"),
    re_path(r"^[sp]/", links.mend, name="mended_link"),
    re_path(r"^logos/(?P<digest>[0-9a-f]{32})\.png$", branding.logo, name="logo"),
    path("events/", events_endpoint.receive, name="events"),
    path("search/<str:token>/", search.search_task, name="search-task"),
]
