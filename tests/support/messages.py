"""The doctor's answer to a message, without the command around it."""

from itertools import chain

from oplink.doctor.facts import Facts
from oplink.doctor.messages import recognise
from oplink.models.prescription import Asker


def explain(text, host, asker=None):
    """The cause first, and warnings last. `asker` says more of the user than `host` does."""
    return list(chain(*recognise(text, Facts(**vars(asker or Asker(host))), []).values()))


def words_of(finding):
    return " ".join([finding.cause, finding.fix, *finding.details, *(finding.command or ())])
