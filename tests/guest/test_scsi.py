"""fio writes and verifies over iSER and SRP."""

import pytest

from harness.scsi import IserToLio, IserToTgtd, Srp
from harness.storage import check_fio

# The debug kernel has no SCSI.
pytestmark = [pytest.mark.packages("services"), pytest.mark.topology(kernel="6.12")]


@pytest.mark.parametrize("kind", [IserToLio, IserToTgtd, Srp])
def test_fio_verifies(cluster, kind):
    check_fio(cluster, kind(cluster))
