# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# Builds pvrdma-doctor.

PKG_CONFIG ?= pkg-config

DOCTOR_DIR := tools/doctor
DOCTOR_SOURCES := $(wildcard $(DOCTOR_DIR)/*.c $(DOCTOR_DIR)/selftest/*.c)
DOCTOR_HEADERS := $(wildcard $(DOCTOR_DIR)/*.h $(DOCTOR_DIR)/selftest/*.h)
DOCTOR_OBJECTS := $(DOCTOR_SOURCES:$(DOCTOR_DIR)/%.c=build/doctor/%.o)
DOCTOR_LIBRARIES := libibverbs libnl-3.0 libnl-route-3.0 json-c

DOCTOR_KERNELS = $(shell sed -n "s/^BUILD_EXCLUSIVE_KERNEL='\(.*\)'/\1/p" dkms.conf)
DOCTOR_CPPFLAGS = -std=gnu11 -D_GNU_SOURCE -DVERSION='"$(VERSION)"' -I$(DOCTOR_DIR) \
	-DSUPPORTED_KERNELS='"$(subst \,\\,$(DOCTOR_KERNELS))"' \
	$(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(DOCTOR_LIBRARIES)))
DOCTOR_WARNINGS = -Wall -Wextra -Wmissing-prototypes -Wshadow $(WERROR)

.PHONY: doctor doctor-sparse

doctor: build/pvrdma-doctor

build/doctor/%.o: $(DOCTOR_DIR)/%.c $(DOCTOR_HEADERS) dkms.conf
	@mkdir -p $(@D)
	@$(CC) $(DOCTOR_CPPFLAGS) $(DOCTOR_WARNINGS) $(CPPFLAGS) $(CFLAGS) -c -o $@ $<

build/pvrdma-doctor: $(DOCTOR_OBJECTS)
	@echo "linking $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(shell $(PKG_CONFIG) --libs $(DOCTOR_LIBRARIES)) -ldl

# sparse cannot read the variable-length parameter in <regex.h>.
doctor-sparse:
	@for source in $(DOCTOR_SOURCES); do \
		sparse -Wsparse-error -D__STDC_NO_VLA__ $(DOCTOR_CPPFLAGS) $$source || exit; \
	done
