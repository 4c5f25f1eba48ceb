"""The model's Ethernet function, for a topology with ethernet="model".

docs/model-ethernet.md lists its settings, its fault orders and the members of its status.

When a test ends, its orders must have struck, and the settings return to their defaults. A test
that changed what a driver reads at probe must bind it again, as borrowed_ethernet() does.
"""

from harness.function import Function


class Nic(Function):
    """configure() changes only the settings that it names, and may be called at any time."""

    def restore_defaults(self) -> None:
        self._request("restore")

    def counters(self) -> dict[str, int]:
        """They only ever grow."""
        return dict(self.status()["counters"])

    def stranded(self) -> int:
        """How many packets the driver has ever left with a host that was not polling.

        This counts those that wait now, and those that a later packet's doorbell found. So its
        growth means something only once the senders have returned, and if each packet is due a
        doorbell of its own: with the qdisc "noqueue", and no segmentation in software.
        """
        status = self.status()
        waiting = sum(each["waiting"] and not each["polling"] for each in status["tx_queues"])
        return int(status["counters"]["stranded"] + waiting)
