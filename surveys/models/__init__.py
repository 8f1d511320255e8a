from surveys.models.audit import AuditEntry
from surveys.models.imports import *  # noqa: F403
from surveys.models.instruments import Instrument
from surveys.models.interaction import *  # noqa: F403
from surveys.models.invitations import Contact, Invitation
from surveys.models.jobs import Job
from surveys.models.participants import Block, Kind, Participant, PendingWork, Response, Status, Tally
from surveys.models.reconciliations import Reconciliation
from surveys.models.simulations import Simulation
from surveys.models.studies import Condition, DeletedStudy, Revision, StakeholderGroup, Study
from surveys.models.systems import System, SystemVersion
from surveys.models.teams import Brand, Membership, Role, Team, TeamInvite, TeamOwned
from surveys.models.tokens import *  # noqa: F403
from surveys.models.trials import Trial

__all__ = [
    "AuditEntry",
    "Block",
    "Brand",
    "Condition",
    "Contact",
    "DeletedStudy",
    "Instrument",
    "Invitation",
    "Job",
    "Kind",
    "Membership",
    "Participant",
    "PendingWork",
    "Reconciliation",
    "Response",
    "Revision",
    "Role",
    "Simulation",
    "StakeholderGroup",
    "Status",
    "Study",
    "System",
    "SystemVersion",
    "Tally",
    "Team",
    "TeamInvite",
    "TeamOwned",
    "Trial",
]
