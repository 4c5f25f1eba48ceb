"""check-provider passes each libibverbs that the provider can serve, and says why not of others."""

import shutil
import subprocess

import pytest

from harness.libibverbs import (DEBIANS, PROVIDER_FILES, SID, UNKNOWN_ABI, SharedObject, renumber,
                                spoil)

pytestmark = pytest.mark.packages("libibverbs")


def check(*libraries, files=PROVIDER_FILES):
    result = subprocess.run([files / "check-provider"], capture_output=True, text=True,
                            env={"LD_LIBRARY_PATH": ":".join(map(str, libraries))})
    return result.returncode, result.stdout, result.stderr


def reason(*libraries, **where):
    status, output, errors = check(*libraries, **where)
    assert (status, output) == (1, "")
    line, = errors.splitlines()
    return line


@pytest.fixture
def future(tmp_path):
    """A libibverbs.so.1 with an ABI number that the provider does not know."""
    renumber(SID.library, SID.stock_provider, tmp_path)
    return tmp_path / "libibverbs.so.1"


@pytest.mark.parametrize("release", DEBIANS, ids=str)
def test_known_release(release):
    assert check(release.libraries) == (0, f"{release.abi}\n", "")


@pytest.mark.parametrize("release", DEBIANS[:-1], ids=str)
def test_a_known_number_has_a_link(release):
    """Sid is left out: its number can change on any day, and check-provider then decides."""
    assert str((PROVIDER_FILES / f"libpvrdma-rdmav{release.abi}.so").readlink()) == "libpvrdma.so"


def test_unknown_number(future):
    assert check(future.parent, SID.libraries) == (0, f"{UNKNOWN_ABI}\n", "")


@pytest.mark.parametrize(
    "symbol, expected",
    [
        ("ibv_cmd_create_srq", "libibverbs lacks ibv_cmd_create_srq"),
        ("ibv_cmd_reg_dmabuf_mr", "libibverbs lacks ibv_cmd_reg_dmabuf_mr"),
        ("verbs_register_driver", "libibverbs has no verbs_register_driver"),
    ],
)
def test_missing_function(future, symbol, expected):
    library = SharedObject(future)
    library.rename(symbol, symbol.upper())
    library.save(future)
    assert reason(future.parent, SID.libraries).startswith(expected)


def test_unknown_qp_layout(future):
    spoil(future, future)
    assert "struct verbs_qp has an unknown layout" in reason(future.parent, SID.libraries)


@pytest.mark.parametrize(
    "function, stand_in, expected",
    [
        # The provider sees this one for itself. Only the rehearsal shows the others.
        ("ibv_close_device", "ibv_get_sysfs_path", "table of ops has an unknown layout"),
        ("ibv_cmd_modify_qp", "ibv_get_sysfs_path", "a trial of the verbs failed"),
        ("ibv_cmd_destroy_srq", "ibv_cmd_dealloc_pd", "libibverbs sent command"),
        ("ibv_cmd_create_cq", "ibv_cmd_create_srq", "a trial of the verbs crashed"),
    ],
)
def test_function_that_behaves_otherwise(future, function, stand_in, expected):
    library = SharedObject(future)
    library.redirect(function, to=stand_in)
    library.save(future)
    assert expected in reason(future.parent, SID.libraries)


def test_loading_calls_no_verb_that_a_program_has_wrapped(tmp_path):
    verbs = ["ibv_close_device", "ibv_qp_to_qp_ex", "ibv_query_port", "ibv_reg_dmabuf_mr"]
    wrappers = "".join(f"void {verb}(void) {{ __builtin_abort(); }}" for verb in verbs)
    subprocess.run(["gcc", "-shared", "-fPIC", "-xc", "-o", tmp_path / "wrappers.so", "-"],
                   input=wrappers, text=True, check=True)
    load = (f"from ctypes import *; provider = CDLL('{PROVIDER_FILES}/libpvrdma.so')\n"
            "print(c_char_p.in_dll(provider, 'pvrdma_provider_refusal').value)")
    output = subprocess.check_output(["/usr/bin/python3", "-c", load], text=True,
                                     env={"LD_PRELOAD": tmp_path / "wrappers.so"})
    assert output == "None\n"


def test_missing_provider(tmp_path):
    shutil.copy(PROVIDER_FILES / "check-provider", tmp_path)
    assert f"{tmp_path}/libpvrdma.so: cannot open" in reason(files=tmp_path)
