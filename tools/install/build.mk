# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# Installation from a checkout, and the Debian packages.

# What DKMS needs, and nothing that a build left behind.
DKMS_FILES = dkms.conf Kbuild $(shell find drivers include \( -name '*.[ch]' -o -name '*.sh' \) \
	! -name probed.h)
DEB_DIR ?= build

.PHONY: install uninstall deb dkms-source provider-release

install:
	@MAKEFLAGS= tools/install/install $(VERSION) "$(RDMA_CORE)" $(DKMS_FILES)

uninstall:
	@MAKEFLAGS= tools/install/uninstall

# dpkg-buildpackage cleans its tree and writes above it, so it gets a copy.
deb:
	@rm -rf $(DEB_DIR)/deb && mkdir -p $(DEB_DIR)/deb/pvrdma
	@cp -R Kbuild Makefile dkms.conf debian drivers include providers tools $(DEB_DIR)/deb/pvrdma
	cd $(DEB_DIR)/deb/pvrdma && MAKEFLAGS= RDMA_CORE="$(abspath $(RDMA_CORE))" \
		dpkg-buildpackage --build=binary --no-sign
	@rm -f $(DEB_DIR)/pvrdma-*.deb && cp $(DEB_DIR)/deb/*.deb $(DEB_DIR)

dkms-source:
	@mkdir -p $(DESTDIR)/usr/src/pvrdma-$(VERSION)
	@cp --parents $(DKMS_FILES) $(DESTDIR)/usr/src/pvrdma-$(VERSION)

# The release of rdma-core that the provider was last built for.
provider-release:
	@sed -n 's/^.define PACKAGE_VERSION "\(.*\)"/\1/p' $(PROVIDER_CONFIG)
