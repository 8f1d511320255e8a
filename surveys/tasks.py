from celery import shared_task

from surveys.fieldwork import allocation, mailing


@shared_task(every=10, queue="quick")
def expire_reservations() -> None:
    allocation.expire_reservations()


@shared_task(every=10, queue="mail")
def send_invitations() -> None:
    mailing.send_due()
