# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# The linters, which run inside the rig.

SOURCE_DIRS := $(wildcard drivers include providers tests tools)
C_FILES = $(shell find $(SOURCE_DIRS) -name '*.[ch]' ! -name probed.h)
KERNEL_C_FILES = $(filter drivers/% include/%,$(C_FILES))
SCRIPTS = $(shell grep -rlIE '^(.!/bin/(ba|busybox )?sh|. shellcheck shell)' .ci debian $(SOURCE_DIRS))

CHECKPATCH := /usr/lib/rig/scripts/checkpatch.pl --quiet --terse --no-summary --file

LINTERS := $(addprefix lint/,kernel provider doctor kernel-doc clang-format checkpatch-kernel \
	checkpatch-user shellcheck python layering)
.PHONY: rig/lint rig/format $(LINTERS)

rig/lint: $(LINTERS)
	@echo "lint: clean"

rig/format:
	@clang-format -i $(C_FILES)

lint/kernel:
	$(call kbuild,build/rig/lint,$(RELEASE),W=1 KCFLAGS=-Werror C=2 \
		CF='-D__CHECK_ENDIAN__ -Wsparse-error')

lint/provider: provider-sparse

lint/doctor: doctor-sparse

# W=1 has the same check, but leaves out the headers.
lint/kernel-doc:
	@/lib/modules/$(RELEASE)/build/scripts/kernel-doc -none -Wreturn -Werror \
		$(filter drivers/% include/% providers/%,$(C_FILES))

lint/clang-format:
	@clang-format --dry-run --Werror $(C_FILES)

# A macro that stands in for one of the kernel's uses its arguments as often as the original.
lint/checkpatch-kernel:
	@$(CHECKPATCH) --strict $(filter-out drivers/compat/%,$(KERNEL_C_FILES))
	@$(CHECKPATCH) --strict --ignore MACRO_ARG_REUSE $(filter drivers/compat/%,$(KERNEL_C_FILES))

# These checks ask for helpers and conventions that only the kernel has.
lint/checkpatch-user:
	@$(CHECKPATCH) --ignore PREFER_DEFINED_ATTRIBUTE_MACRO,PREFER_KERNEL_TYPES,ARRAY_SIZE \
		--ignore VOLATILE,STRCPY,STRNCPY,SSCANF_TO_KSTRTO,NAKED_SSCANF,PREFER_FALLTHROUGH \
		--ignore USE_NEGATIVE_ERRNO \
		$(filter-out $(KERNEL_C_FILES),$(C_FILES))

lint/shellcheck:
	@shellcheck $(SCRIPTS)

lint/python:
	@flake8 --max-line-length 100 tests
	@mypy --strict --no-error-summary --cache-dir build/rig/mypy tests/harness tests/bench

lint/layering:
	@pytest -c tests/pytest.ini -qq --durations=1 tests/unit/test_layering.py
