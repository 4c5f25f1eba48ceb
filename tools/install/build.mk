# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# Installation from a checkout, and the packages.

# What DKMS needs, and nothing that a build left behind.
DKMS_FILES = dkms.conf Kbuild $(shell find drivers include \( -name '*.[ch]' -o -name '*.sh' \) \
	! -name probed.h)
# What a package is built from.
SOURCE_FILES = $(DKMS_FILES) Makefile COPYING LICENSE debian providers rpm tools
DEB_DIR ?= build
RPM_DIR ?= build
KVER ?= $(shell uname -r)

.PHONY: install uninstall deb rpm kmod-deb kmod-rpm dkms-source boot-files provider-package \
	provider-release

install:
	@MAKEFLAGS= tools/install/install $(VERSION) $(DKMS_FILES)

uninstall:
	@MAKEFLAGS= tools/install/uninstall

# dpkg-buildpackage cleans its tree and writes above it, so it gets a copy.
deb:
	@rm -rf $(DEB_DIR)/deb && mkdir -p $(DEB_DIR)/deb/pvrdma
	@cp -R --parents $(SOURCE_FILES) $(DEB_DIR)/deb/pvrdma
	cd $(DEB_DIR)/deb/pvrdma && MAKEFLAGS= dpkg-buildpackage --build=binary --no-sign
	@rm -f $(addprefix $(DEB_DIR)/pvrdma-,dkms*.deb provider*.deb doctor*.deb)
	@cp $(DEB_DIR)/deb/*.deb $(DEB_DIR)

# The spec gets its version here, so that the source RPM stands alone.
rpm: top = $(abspath $(RPM_DIR))/rpm
rpm:
	@rm -rf $(top) && mkdir -p $(top)/SOURCES
	@tar -czf $(top)/SOURCES/pvrdma-$(VERSION).tar.gz --transform 's,^,pvrdma-$(VERSION)/,' \
		$(SOURCE_FILES)
	@tools/install/fill-template rpm/pvrdma.spec VERSION=$(VERSION) >$(top)/pvrdma.spec
	MAKEFLAGS= rpmbuild -ba --define '_topdir $(top)' $(top)/pvrdma.spec
	@rm -f $(addprefix $(RPM_DIR)/pvrdma-,dkms*.rpm provider*.rpm doctor*.rpm)
	@find $(top)/RPMS -name '*.rpm' ! -name '*-debug*' -exec cp {} $(RPM_DIR) \;

kmod-deb kmod-rpm: kmod-%:
	@MAKEFLAGS= tools/install/build-kmod $* $(VERSION) "$(KVER)" "$(MOK_KEY)" "$(MOK_CERTIFICATE)" \
		$(DKMS_FILES)

dkms-source:
	@mkdir -p $(DESTDIR)/usr/src/pvrdma-$(VERSION)
	@cp --parents $(DKMS_FILES) $(DESTDIR)/usr/src/pvrdma-$(VERSION)

# What loads the module at boot, in a DKMS package.
boot-files:
	@install -D -m 644 -t $(DESTDIR)/usr/lib/modprobe.d tools/install/vmw_pvrdma-softdep.conf
	@install -D -m 755 tools/install/dracut-module.sh \
		$(DESTDIR)/usr/lib/dracut/modules.d/50pvrdma/module-setup.sh
	@install -D -m 644 -t $(DESTDIR)/usr/share/man/man8 tools/install/pvrdma-ethernet.8
	@install -d $(DESTDIR)/usr/sbin
	@tools/install/fill-template tools/install/pvrdma-ethernet.in >$(DESTDIR)/usr/sbin/pvrdma-ethernet
	@chmod 755 $(DESTDIR)/usr/sbin/pvrdma-ethernet

provider-package: provider-files
	@install -m 755 tools/install/enable-provider $(DESTDIR)/usr/lib/pvrdma

# The release of rdma-core whose headers the provider is built with. It serves the others too.
provider-release:
	@pkg-config --modversion libibverbs | cut -d . -f 3-
