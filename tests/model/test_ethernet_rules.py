"""The rules of the model's Ethernet function bite, and its faults happen. No guest is needed."""

import struct
from contextlib import ExitStack, closing
from ipaddress import ip_address

import pytest

from harness import bare_driver as hw
from harness.bare_driver import AREA, CONTROL, DOORBELLS, QUEUE_TABLE, RSS_BLOCK, BareDriver
from harness.model import Model
from harness.topology import Adapter, Topology
from harness.wait import wait_for

pytestmark = pytest.mark.packages("demo", "test")

ADAPTERS = Adapter(0, 0), Adapter(1, 0)
TX = QUEUE_TABLE
RX = QUEUE_TABLE + 2 * 256  # with two queues each way
ENCAP, CHECKSUM, TSO = 1, 2, 3
RXCSUM_AND_LRO = 9
L4, TCP_CHECKSUM, HEADERS = 34, 50, 54
TUC, ERR, SOP, EOP = 1 << 16, 1 << 14, 1 << 15, 1 << 14
FOR_EVER_MS = 1 << 30

# From the published test vectors for RSS.
ADDRESSES = ip_address("66.9.149.187").packed + ip_address("161.142.100.80").packed
PORTS = 2794, 1766
ADDRESS_HASH, PORT_HASH = 0x323E8FC2, 0x51CCC178


def folded_sum(data, initial=0):
    return (sum(struct.unpack(f"!{len(data) // 2}H", data)) + initial - 1) % 0xFFFF + 1


def tcp_frame(size=100, tso=False, seed_length=None, ip_checksum=None, protocol=6):
    """Prepared for a checksum or for TSO, unless the arguments spoil it."""
    def ip_header(checksum):
        return struct.pack("!BxH4xBBH", 0x45, 40 + size, 64, protocol, checksum) + ADDRESSES

    if ip_checksum is None:
        ip_checksum = 0 if tso else 0xFFFF - folded_sum(ip_header(0))
    if seed_length is None:
        seed_length = 0 if tso else 20 + size
    seed = folded_sum(ADDRESSES, protocol + seed_length)
    tcp = struct.pack("!HH8xBB2xH2x", *PORTS, 5 << 4, 0x10, seed)
    return bytes(12) + b"\x08\x00" + ip_header(ip_checksum) + tcp + bytes(size)


FRAME, BIG_FRAME = tcp_frame(), tcp_frame(3000, tso=True)
SUMMED = {"om": CHECKSUM, "hlen": L4, "msscof": TCP_CHECKSUM}
SEGMENTED = {"om": TSO, "hlen": HEADERS, "msscof": 1000}


@pytest.fixture
def model(tmp_path):
    with closing(Model(tmp_path, Topology(ethernet="model"))) as model:
        yield model
        assert model.take_complaints("driver") == []


@pytest.fixture
def drivers(model, tmp_path):
    with ExitStack() as stack:
        paths = [tmp_path / each.ethernet_socket for each in ADAPTERS]
        yield [stack.enter_context(closing(BareDriver(path))) for path in paths]


@pytest.fixture
def driver(drivers):
    return drivers[0]


@pytest.fixture
def peer(drivers):
    return drivers[1]


@pytest.fixture
def nic(model):
    return model.nic(ADAPTERS[0])


def assert_only_complaint(model, words):
    [complaint] = model.take_complaints("driver")
    assert words in complaint


def received(driver, queue=0):
    return driver.completions(driver.rx_queue(queue))


# The complaint, the revision, and the address, width and value of the field that draws it.
BAD_FIELDS = [
    ("magic is", 6, AREA, "I", 0),
    ("gos is", 6, AREA + 12, "I", 0),
    ("1 at every revision", 6, AREA + 16, "I", 6),
    ("uptFeatures is 0x13", 3, AREA + 24, "Q", 0x13),
    ("LRO without RXCSUM", 6, AREA + 24, "Q", 0xA),
    ("RSS goes with several", 6, AREA + 24, "Q", 1),
    ("queue table at 0x4040 is not aligned", 6, AREA + 40, "Q", QUEUE_TABLE + 64),
    ("queueDescLen is 256", 6, AREA + 52, "I", 256),
    ("mtu is 9001", 4, AREA + 56, "I", 9001),
    ("mtu is 9191", 6, AREA + 56, "I", 9191),
    ("3 TX queues", 4, AREA + 62, "B", 3),
    ("33 RX queues", 6, AREA + 63, "B", 33),
    ("autoMask is 0", 6, AREA + 80, "B", 0),
    ("numIntrs is 26", 6, AREA + 81, "B", 26),
    ("the event has interrupt index 1", 6, AREA + 82, "B", 1),
    ("modLevels has 9", 6, AREA + 83, "B", 9),
    ("intrCtrl is 0", 6, AREA + 108, "I", 0),
    ("rxMode is 0x1 at activation", 6, AREA + 120, "I", 1),
    ("multicast table of 5", 6, AREA + 124, "H", 5),
    ("RSS block has version 0", 6, AREA + 648, "I", 0),
    ("RSS table names queue 2", 6, RSS_BLOCK + 48, "B", 2),
    ("TX ring at 0x10010 is not aligned", 6, TX + 16, "Q", hw.HEAP + 16),
    ("not in RAM", 6, TX + 16, "Q", 1 << 40),
    ("TX ring has 33 entries", 6, TX + 56, "I", 33),
    ("TX data ring has 64 slots", 6, TX + 60, "I", 64),
    ("64 entries for 32 descriptors", 6, TX + 64, "I", 64),
    ("a queue has interrupt index 1", 6, TX + 72, "B", 1),
    ("slots of 256 bytes", 6, TX + 74, "H", 256),
    ("TX ring is not empty", 6, hw.HEAP + 8, "I", hw.TX_GEN),
    ("RX ring has 0 entries", 6, RX + 60, "I", 0),
    ("slots of 128 bytes at revision 2", 2, RX + 74, "H", 128),
    ("slots of 100 bytes", 6, RX + 74, "H", 100),
]


@pytest.mark.parametrize("case", BAD_FIELDS, ids=lambda case: case[0])
def test_a_bad_field_is_refused_at_activation(model, driver, case):
    words, revision, *field = case
    driver.prepare(revision, queues=2)
    driver.put(*field)
    assert driver.command(hw.ACTIVATE) != 0
    assert_only_complaint(model, words)


def after_posting(*changes):
    """Spoils the first descriptor of a good packet."""
    def mistake(driver):
        driver.post(FRAME)
        offset, width, value = changes
        value = value(driver) if callable(value) else value
        driver.put(driver.entry(TX, 0) + offset, width, value)
        driver.ring()
    return mistake


def with_memory(address, layout, values, then):
    def mistake(driver):
        driver.put(address, layout, *values)
        then(driver)
    return mistake


def command(code):
    return lambda driver: driver.command(code)


def write(*access):
    return lambda driver: driver.write(*access)


def send(*pieces, **offload):
    return lambda driver: driver.send(*pieces, **offload)


def when_stopped(action):
    return lambda driver: (driver.command(hw.QUIESCE), action(driver))


def in_pieces(frame, first, count):
    return [frame[:first], *(frame[first + n:first + n + 1] for n in range(count - 2)),
            frame[first + count - 2:]]


MISTAKES = {
    "VRRS written with 0x3": write(CONTROL, hw.VRRS, 3),
    "VRRS written with 0x40": write(CONTROL, hw.VRRS, 0x40),
    "DSAH written before DSAL": when_stopped(write(CONTROL, hw.DSAH, 0)),
    "MACH written before MACL": write(CONTROL, hw.MACH, 0),
    "an access of 2 bytes": write(CONTROL, hw.MACL, 0, "H"),
    "a read of ICR": lambda driver: driver.read(CONTROL, hw.ICR),
    "a read of ECR": lambda driver: driver.read(CONTROL, hw.ECR),
    "there is no command": command(0xCAFE00FF),
    "ACTIVATE_DEV for an active device": command(hw.ACTIVATE),
    "get_stats for an inactive": when_stopped(command(hw.GET_STATS)),
    "doorbell for an inactive": when_stopped(write(DOORBELLS, hw.TXPROD, 0)),
    "doorbell for queue 1": write(DOORBELLS, hw.TXPROD + 8, 0),
    "TXPROD is 5": write(DOORBELLS, hw.TXPROD, 5),
    "RXPROD is 32": write(DOORBELLS, hw.RXPROD, 32),
    "IMR 1 written": write(DOORBELLS, hw.IMR + 8, 1),
    "DISABLE_ALL is set": with_memory(hw.INTR_CTRL, "I", [1], write(DOORBELLS, hw.IMR, 0)),
    "shuts out untagged": with_memory(AREA + 136, "I", [2], command(hw.UPDATE_VLAN_FILTERS)),
    "RSS fields are 0xc": with_memory(AREA + 704, "I", [12], command(hw.SET_RSS_FIELDS)),
    "with one RX queue": with_memory(AREA + 704, "I", [15], command(hw.SET_RSS_FIELDS)),
    # The block follows its descriptor: mode 3, at 99 interrupts a second.
    "coalescing mode 3": with_memory(AREA + 704, "IIQ96xII", [1, 16, AREA + 816, 3, 99],
                                     command(hw.SET_COALESCE)),
    "before its last descriptor": after_posting(12, "I", 0),
    "eop and cq": after_posting(12, "I", 1 << 12),
    "stray bits": after_posting(12, "I", hw.EOP_AND_CQ | 1 << 14),
    "TX buffer at 0 is not in RAM": after_posting(0, "Q", 0),
    "than its own slot": after_posting(0, "Q", lambda driver: driver.entry(TX, 1) + 128),
    "more than 16": send(*in_pieces(FRAME, HEADERS, 17)),
    "more than 24": send(*in_pieces(BIG_FRAME, HEADERS, 25), **SEGMENTED),
    "not from 34 into 50": send(FRAME, **SUMMED | {"msscof": 40}),
    "checksum is seeded": send(tcp_frame(seed_length=0), **SUMMED),
    "bad IPv4 header checksum": send(tcp_frame(ip_checksum=0), **SUMMED),
    "is seeded with": send(tcp_frame(3000, tso=True, seed_length=3020), **SEGMENTED),
    "IPv4 checksum of 0": send(tcp_frame(3000, tso=True, ip_checksum=1), **SEGMENTED),
    "hlen is 34": send(BIG_FRAME, **SEGMENTED | {"hlen": L4}),
    "has 40 of the headers' 54": send(*in_pieces(BIG_FRAME, 40, 2), **SEGMENTED),
    "in a tunnel on a known port": send(FRAME, om=ENCAP, hlen=HEADERS),
}


@pytest.mark.parametrize("words", MISTAKES)
def test_a_mistake_draws_its_complaint(model, driver, words):
    driver.start()
    MISTAKES[words](driver)
    assert_only_complaint(model, words)


def test_later_features_need_their_revision(model, driver):
    driver.start(revision=3)
    driver.command(hw.SET_RSS_FIELDS)
    assert_only_complaint(model, "set_rss_fields at revision 3")
    driver.send(FRAME, om=ENCAP, hlen=HEADERS)
    assert_only_complaint(model, "tunnel offload at revision 3")


@pytest.mark.parametrize(
    "words, ring, word2", [("buffer of 127", 0, 127), ("HEAD buffer in ring 2", 1, 2048)]
)
def test_a_bad_receive_buffer_stops_its_queue(model, nic, driver, peer, words, ring, word2):
    driver.start(features=RXCSUM_AND_LRO)
    peer.start()
    driver.put(driver.entry(driver.rx_queue(), ring) + 8, "I", word2 | hw.RX_GEN)
    peer.send(BIG_FRAME, **SEGMENTED)
    assert_only_complaint(model, words)
    assert nic.status()["rx_queues"][0]["stopped"] and driver.get(AREA + 696) == 1


def test_a_descriptor_must_not_change_before_its_late_completion(model, nic, driver):
    driver.start()
    nic.configure(completion_delay_ms=FOR_EVER_MS)
    driver.send(FRAME)
    driver.send(FRAME)
    assert not driver.completions(TX) and not driver.was_interrupted()
    driver.put(driver.entry(TX, 0), "Q", hw.HEAP)
    nic.configure(completion_delay_ms=0, sparse_completions=True)
    assert [words[0] for words in driver.completions(TX)] == [1]
    assert_only_complaint(model, "changed before its completion")


def test_the_queue_limits_hold_until_the_next_probe(nic, driver):
    nic.configure(max_tx_queues=2, max_rx_queues=3)
    driver.prepare()
    nic.restore_defaults()
    assert driver.command(hw.GET_MAX_QUEUES_CONF) == 3 << 8 | 2
    driver.prepare()
    assert driver.command(hw.GET_MAX_QUEUES_CONF) == 32 << 8 | 32


@pytest.mark.parametrize("queues", [3, 32])
@pytest.mark.parametrize("protocol, rss_type, due", [(6, 2, PORT_HASH), (17, 1, ADDRESS_HASH)])
def test_the_hash_is_toeplitzs(nic, driver, peer, queues, protocol, rss_type, due):
    driver.start(queues=queues)
    peer.start()
    peer.send(tcp_frame(protocol=protocol))
    queue = due % 128 % queues
    [(word0, word1, _, _)] = received(driver, queue)
    assert (word0 >> 26 & 15, word0 >> 16 & 0x3FF, word1) == (rss_type, queue, due)
    assert driver.was_interrupted() and nic.status()["interrupts"]["extended"] == (queues > 8)


def test_checksums_are_really_verified(nic, driver, peer):
    driver.start()
    peer.start()
    peer.send(FRAME, **SUMMED)
    with nic.injected("corrupt_frame"):
        peer.send(FRAME, **SUMMED)
    peer.send(FRAME)
    assert [bool(words[3] & TUC) for words in received(driver)] == [True, False, False]


def test_a_host_that_wants_doorbells_uses_no_buffer_beyond_them(nic, driver, peer):
    nic.configure(update_rx_prod=True)
    driver.start()
    peer.start()
    driver.write(DOORBELLS, hw.RXPROD, 1)
    peer.send(FRAME)
    peer.send(FRAME)
    assert len(received(driver)) == 1
    assert nic.status()["rx_queues"][0]["stats"]["pktsRxOutOfBuf"] == 1


def test_completions_follow_their_script(nic, driver, peer):
    driver.start(features=RXCSUM_AND_LRO)
    peer.start()
    nic.inject("patch_rx", on="merged", mss=7)
    nic.inject("patch_rx", on="last", frame_length=len(BIG_FRAME), err=1, len=9)
    nic.inject("patch_tx", txdIdx=31)
    peer.send(FRAME)
    peer.send(BIG_FRAME, **SEGMENTED)
    driver.send(FRAME)
    nic.clear_faults()
    plain, first, last = received(driver)
    assert plain[2] == len(FRAME)
    assert (first[0] & (SOP | EOP), first[1], first[3]) == (SOP, 3, hw.RX_GEN | 4 << 24 | 7)
    assert (last[0] & (SOP | EOP), last[2]) == (EOP, ERR | 9)
    assert driver.completions(TX)[0][0] == 31


@pytest.mark.parametrize("stock", [False, True])
def test_an_order_can_spare_the_stock_driver(nic, driver, stock):
    nic.inject("refuse_activate", ours_only=True, count=0)
    driver.prepare()
    driver.put(AREA + 8, "I", 0x01090000 if stock else 1)
    assert (driver.command(hw.ACTIVATE) == 0) == stock


@pytest.mark.parametrize("fault, completions", [("no_interrupts", 1), ("hang", 0)])
def test_a_silent_fault_lasts_until_it_is_cleared(nic, driver, fault, completions):
    with nic.injected(fault):
        driver.start()
        driver.send(FRAME)
        assert len(driver.completions(TX)) == completions and not driver.was_interrupted()
    assert len(driver.completions(TX)) == 1 and driver.was_interrupted()


@pytest.mark.parametrize("polling", ["steady", "racing"])
def test_a_packet_without_a_doorbell_is_stranded_once_polling_has_ended(nic, driver, polling):
    nic.configure(polling=polling)
    driver.start()
    driver.send(FRAME)
    wait_for("polling to end", lambda: not nic.status()["tx_queues"][0]["polling"])
    assert nic.stranded() == 0
    driver.post(FRAME)
    assert nic.stranded() == 1
    driver.send(FRAME)
    assert nic.stranded() == 1 and len(driver.completions(TX)) == 3
