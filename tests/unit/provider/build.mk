# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# Each test_*.c is linked with the provider and a fake device, once for each sanitizer.

PROVIDER_TEST_DIR := tests/unit/provider
PROVIDER_TESTS := $(wildcard $(PROVIDER_TEST_DIR)/test_*.c)
# The fake device takes the place of the doorbell page, and the fake kernel that of the ioctl.
PROVIDER_TEST_SOURCES := $(filter-out $(PROVIDER_DIR)/uar.c $(PROVIDER_COMPAT)/ioctl.c \
	$(PROVIDER_TESTS),\
	$(PROVIDER_SOURCES) $(wildcard $(PROVIDER_TEST_DIR)/*.c))
PROVIDER_TEST_HEADERS := $(PROVIDER_HEADERS) $(wildcard $(PROVIDER_TEST_DIR)/*.h)

# $(call provider_tests,NAME,SANITIZERS)
define provider_tests
UNIT_TESTS += $(PROVIDER_TESTS:$(PROVIDER_TEST_DIR)/test_%.c=build/rig/unit/provider-%-$(1))
.PRECIOUS: build/rig/unit/$(1)/%.o

build/rig/unit/$(1)/%.o: %.c $(PROVIDER_TEST_HEADERS)
	@mkdir -p $$(@D)
	@$(CC) $(PROVIDER_CPPFLAGS) $(PROVIDER_WARNINGS) -I$(PROVIDER_DIR) -O1 -g \
		-fsanitize=$(2) -fno-sanitize-recover=all $(COVERAGE_FLAGS) -c -o $$@ $$<

build/rig/unit/provider-%-$(1): build/rig/unit/$(1)/$(PROVIDER_TEST_DIR)/test_%.o \
		$(PROVIDER_TEST_SOURCES:%.c=build/rig/unit/$(1)/%.o)
	@$(CC) -fsanitize=$(2) $(COVERAGE_FLAGS) -o $$@ $$^ \
		-rdynamic -Wl,--wrap=clock_gettime,--wrap=dlopen -libverbs -lcmocka -pthread
endef

PROVIDER_ASAN := address,undefined
$(eval $(call provider_tests,asan,$(PROVIDER_ASAN)))
$(eval $(call provider_tests,tsan,thread))
