"""The scheduler and the workers, in the test's own process."""

from surveys.jobs import running, scheduling


def do_jobs(*kinds):
    """Do the jobs that are ready, of these kinds or of all. Returns the kinds done, in order."""
    scheduling.Timetable().add_due_jobs()
    done = []
    for lease in running.in_turn(**({"kind__in": kinds} if kinds else {})):
        running.run(lease)
        done.append(lease.job.kind)
    return done
