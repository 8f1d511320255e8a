from django.urls import include, path, re_path
from django.views.generic import RedirectView

from config.api.reference import Nowhere
from config.middleware import bad_request
from config.operations.health import healthz
from config.operations.operator_page import operator
from surveys.admin.site import site

_admin_routes, _, _ = site.urls
_operator = path("operator/", site.admin_view(operator), name="operator")

handler400 = bad_request
urlpatterns = [
    path("", include("surveys.views.urls")),
    path("", include("analysis.views.urls")),
    path("", include("analysis.exports.urls")),
    path("", include("analysis.systems.urls")),
    path("", include("surveys.accounts.urls")),
    path("healthz", healthz, name="healthz"),
    path("api/v1/", include("config.api.urls")),
    re_path("^api/", Nowhere.as_view()),
    path("admin/", ([_operator, *_admin_routes], "admin", site.name)),
    path("", RedirectView.as_view(pattern_name="admin:index")),
]
