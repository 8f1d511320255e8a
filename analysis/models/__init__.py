from analysis.models.benchmark import *  # noqa: F403
from analysis.models.comments import *  # noqa: F403
from analysis.models.development import *  # noqa: F403
from analysis.models.downloads import *  # noqa: F403
from analysis.models.publications import *  # noqa: F403
from analysis.models.results import *  # noqa: F403
