"""The model's Ethernet function, for a topology with ethernet="model". See docs/model.md.

    nic = cluster.model.nic(guest.adapter)
    nic.configure(revision=3)      # and then bind a driver afresh
    with nic.injected("tx_error"): ...
    nic.status()["counters"]["rx_data_ring"]

When a test ends, its orders must have struck, and the settings return to their defaults. A test
that changed what a driver reads at probe must bind it again, as borrowed_ethernet() does.
"""

from harness.function import Function


class Nic(Function):
    """configure() changes only the settings that it names, and may be called at any time.

    Read by a driver at probe, or when it starts the device:
        revision=6, lowest_revision=1     the range on offer, up to 7
        max_tx_queues=32, max_rx_queues=32
        tx_slot_size=128                  what the host asks for, valid or not
        interrupt_type="auto"             or "intx", "msi", "msix"
        mask_mode="auto"                  or "active", "lazy"
        update_rx_prod=False              receive buffers count only once a doorbell shows them
        activation_clears_stats=False
    At once:
        link_up=True, link_speed=10000
        strict_port=False                 denies promiscuous mode and a changed MAC address
        rss_fields_allowed=0x3f
        lro="type4"                       or "no_mss" (type 4, MSS 0), "plain" (type 3), "off"
        rx_data_ring=True
        empty_completions=False           one before each packet, and one to end it
        skip_descriptors=0                skips a descriptor before every Nth packet
        completion_delay_ms=0             completions wait, and then come together
        completion_batch=0                at most this many at a time, which can split a packet
        sparse_completions=False          one TX completion for a batch (stock cannot take it)
        polling="off"                     or "steady"; or "racing", which leaves as a packet is
                                          being written
        tx_threshold=8                    while polling
        stock_version=0x01090000          any other driverInfo.version is "ours"

    inject() takes skip=0, count=1 (0 for ever), ours_only=False and queue (by default any).
    At an activation:
        refuse_activate
    At once if the device is active, and at each activation, until the count is used up. The effect
    lasts until the next activation:
        no_interrupts, hang (TX queues take nothing), tx_error and rx_error (value is the code)
    At a received frame, optionally only one of frame_length bytes:
        corrupt_frame                     inverts its last byte
        bad_frame                         sets err, clears fcs, and counts in pktsRxError
    At a completion, optionally only on="first", "last" or "merged" (the first of a merged packet),
    or of a frame of frame_length bytes. Each completion takes the oldest order that fits:
        patch_tx                          txdIdx
        patch_rx                          rxdIdx, inner, eop, sop, rqID, rssType, cnc, rssHash,
                                          segCnt, len, err, ts, tci, mss, tuc, udp, tcp, ipc, v6,
                                          v4, frg, fcs, type
    Immediate:
        event (value is the ecr bits), interrupt (value is the index),
        count (counter="pktsRxError" or any other of the device's, value, queue)

    status() has:
        active, revision, ours, faults
        exits       total, mask, tx_doorbell, rx_doorbell, command
        commands    by name in lower case: activate_dev, set_coalesce...
        counters    activations, refusals, interrupts, wakeups, stranded,
                    tx_packets, tx_checksum, tx_tso, tx_tunnel_checksum, tx_tunnel_tso, tx_tagged,
                    tx_from_slot, tx_polled, tx_too_long,
                    rx_packets, rx_data_ring, rx_merged, rx_type4, rx_inner, rx_verified,
                    rx_hashed, rx_untagged, rx_filtered, rx_no_buffer, rx_skipped, rx_empty
        config      version, uptFeatures, ddPA, ddLen, mtu, maxNumRxSG, numTxQueues, numRxQueues
        interrupts  type, autoMask, numIntrs, eventIntrIdx, extended
        filter      rxMode, mac, multicast (a list), vlans (a list)
        rss         fields, hashType, key (hexadecimal), table (a list)
        coalescing  the block's four words
        wake        events, filters (a list of mask and pattern, in hexadecimal)
        tx_queues   a list of: txRingSize, txDataRingDescSize, ddPA, intrIdx, packets, stopped,
                    polling, waiting, stats (the device's counters, by their names)
        rx_queues   a list of: rxRingSize (a list), rxDataRingDescSize, ddPA, intrIdx, packets,
                    stopped, stats
    """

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
