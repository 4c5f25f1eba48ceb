"""What the manual and the comments point to exists."""

import re

import pytest

from harness.manual import PAGES, tabled
from harness.paths import CHECKOUT
from harness.sources import PRODUCT, c_files, code, comments

FOLDERS = *PRODUCT, "tests", "tools"
# The datasheets also name the functions and files of other projects.
OUR_PAGES = [page for page in PAGES if page.parent.name != "abi"]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def leads_somewhere(page, link):
    name, _, anchor = link.partition("#")
    target = page.parent / name if name else page
    return target.exists() and (not anchor or anchor in anchors(target))


def test_every_link_leads_somewhere():
    links = [(page, link) for page in PAGES
             for link in re.findall(r"\]\((?!https?:)(.*?)\)", page.read_text())]
    assert links
    assert not [(page.name, link) for page, link in links if not leads_somewhere(page, link)]


def test_every_file_that_a_page_names_exists():
    path = rf"`((?:{'|'.join(FOLDERS)})/[\w./-]*)`"
    named = {name for page in OUR_PAGES for name in re.findall(path, page.read_text())}
    assert named
    assert not [name for name in named if not (CHECKOUT / name).exists()]


def test_every_function_that_a_page_or_comment_names_exists():
    texts = [page.read_text() for page in OUR_PAGES]
    texts += [text for _, text in comments()]
    named = set(re.findall(r"\b(pvrdma_\w+)\(\)", "\n".join(texts)))
    assert named
    assert not named - set(re.findall(r"\w+", "".join(map(code, c_files(*PRODUCT)))))


def test_the_table_of_counters_is_complete():
    lists = ["include/uapi/pvrdma/counter_list.h", "drivers/rdma/stat_list.h"]
    names = [name for each in lists for name in re.findall(r'"(\w+)"', code(CHECKOUT / each))]
    assert sorted(tabled("driver.md", "Counters", "Counter")) == sorted(names)


def test_the_table_of_tracepoints_is_complete():
    header = code(CHECKOUT / "drivers/dev/trace.h")
    names = re.findall(r"^(?:TRACE_EVENT\(|DEFINE_EVENT\(\w+, )(\w+)", header, re.MULTILINE)
    assert sorted(tabled("debugging.md", "Commands and events", "Tracepoint")) == sorted(names)


@pytest.mark.parametrize(
    "function, page", [("rdma", "model.md"), ("ethernet", "model-ethernet.md")]
)
def test_every_fault_of_the_model_is_described(function, page):
    source = code(CHECKOUT / "tests/model" / function / "fault.c")
    faults = re.findall(r'\[\w*FAULT_\w+\] = "(\w+)"', source)
    text = (CHECKOUT / "docs" / page).read_text()
    assert faults
    assert not [fault for fault in faults if f"`{fault}`" not in text]
