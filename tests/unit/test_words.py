"""Holds names, comments and the manual to those rules of wording that a program can check."""

import re
from collections import defaultdict

import pytest

from harness.manual import PAGES
from harness.paths import CHECKOUT
from harness.sources import c_files, code, comments, prose

COMMENTS = comments()

# Second names for things that docs/glossary.md has a word for.
SYNONYMS = {
    "in-tree pair": r"stock pair",
    "in-tree driver": r"stock (RDMA |kernel )?driver",
    "kernel ULP": r"kernel client",
}

QUEUE_STRUCTURES = {
    "include/uapi": "producer consumer ring queue_header",
    "drivers/dev": "eq buf",
    "drivers/rdma": "cq srq qp notify ulp_cq ulp_qp wq work_ring pool wr_record",
    "drivers/net": "txq rxq",
    "providers": "cq srq qp sq rq backlog doorbell",
}


@pytest.mark.parametrize("word", SYNONYMS)
def test_a_thing_has_one_name(word):
    texts = [(name, prose(text)) for name, text in COMMENTS]
    texts += [(page.name, " ".join(page.read_text().split())) for page in PAGES]
    assert not [name for name, text in texts if re.search(SYNONYMS[word], text, re.IGNORECASE)]


@pytest.mark.parametrize("product", ["drivers", "providers"])
def test_no_two_functions_differ_only_in_the_order_of_their_words(product):
    by_words = defaultdict(set)
    for path in c_files(product, "include"):
        for name in re.findall(r"\b(pvrdma_\w+)\(", code(path)):
            by_words[tuple(sorted(name.split("_")))].add(name)
    assert not [names for names in by_words.values() if len(names) > 1]


def test_a_comment_is_one_line_or_has_both_delimiters_on_lines_of_their_own():
    block = re.compile(r"/\*\*?\n.*\n\s*\*/", re.DOTALL)
    assert not [each for each in COMMENTS if "\n" in each[1] and not block.fullmatch(each[1])]


def test_a_reference_to_an_unknown_follows_a_statement():
    datasheet = (CHECKOUT / "docs/abi/pvrdma-device.md").read_text()
    rows = set(re.findall(r"^\| (U\d+) \|", datasheet, re.MULTILINE))
    cited = set()
    for name, comment in COMMENTS:
        text = prose(comment)
        cited |= set(re.findall(r"\bU\d+\b", text))
        after_words = r"(\S+ ){3}\((U\d+, )*U\d+\)"
        assert not re.search(r"\bU\d+\b", re.sub(after_words, "", text)), (name, text)
    assert cited and cited <= rows


@pytest.mark.parametrize("folder", QUEUE_STRUCTURES)
def test_queue_structures_have_kernel_doc(folder):
    """The kernel-doc linter then checks that no field is left out."""
    text = "".join(path.read_text() for path in c_files(folder))
    documented = re.findall(r"/\*\*\n \* struct pvrdma_(\w+) - ", text)
    assert not set(QUEUE_STRUCTURES[folder].split()) - set(documented)
