# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# What the tests of Debian's applications need besides the packages.

PYVERBS_SOURCE := /usr/share/doc/rdma-core/tests

RIG_TARGETS += build/rig/programs/mpi_collectives.openmpi build/rig/pyverbs/tests/__init__.py
BUILT_FOR_services := build/rig/programs/mpi_collectives.mpich

# By the implementation's own name, since Debian's alternatives decide which one "mpicc" is.
build/rig/programs/mpi_collectives.%: tests/guest/applications/mpi_collectives.c
	@mkdir -p $(@D)
	@mpicc.$* $(RIG_CFLAGS) -o $@ $<

# Debian gzips most of the suite, and an emulated guest would be slow to compile it.
build/rig/pyverbs/tests/__init__.py: $(PYVERBS_SOURCE)/__init__.py
	@rm -rf $(@D) && mkdir -p $(@D)
	@cp $(PYVERBS_SOURCE)/*.py* $(@D)
	@gunzip $(@D)/*.gz
	@python3 -W ignore -m compileall -q $(@D)
