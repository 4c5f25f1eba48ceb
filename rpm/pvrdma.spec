# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# "make rpm" fills in this template.

# Not the library directory: a container gets the provider by this same path on every system.
%global provider_dir %{_prefix}/lib/pvrdma
%global dracut_dir %{_prefix}/lib/dracut/modules.d

# The provider is a plug-in that nothing links with.
%global __provides_exclude_from ^%{provider_dir}/

# "make doctor provider" gives the same programs with their debugging information.
%global debug_package %{nil}

Name:           pvrdma
Version:        @VERSION@
Release:        1%{?dist}
Summary:        Driver for VMware's paravirtual RDMA adapter
License:        GPL-2.0-only OR BSD-2-Clause
Source0:        %{name}-%{version}.tar.gz

BuildRequires:  gcc
BuildRequires:  make
BuildRequires:  pkgconfig(json-c)
BuildRequires:  pkgconfig(libibverbs)
BuildRequires:  pkgconfig(libnl-3.0)
BuildRequires:  pkgconfig(libnl-route-3.0)

%global about %{expand:
PVRDMA is the network adapter that gives a vSphere guest RDMA over Converged
Ethernet. This driver is independent of VMware.}

%description %{about}

%package dkms
Summary:        Kernel module for VMware's paravirtual RDMA adapter
BuildArch:      noarch
Requires:       dkms >= 2.8
Requires:       gcc
Requires:       make
Requires(pre):  dkms
Requires(preun): dkms
Recommends:     %{name}-doctor
Recommends:     %{name}-provider
Recommends:     rdma-core
%if 0%{?rhel} || 0%{?fedora}
# Only for the usual flavour of kernel. The pre-install script names what any other one lacks.
Requires(pre):  (kernel-devel if kernel-core)
Requires(pre):  (kernel-modules if kernel-core)
%endif

%description dkms %{about}

This package has the source of the vmw_pvrdma module, which drives both the
Ethernet and the RDMA function. DKMS builds it for each kernel.

%package provider
Summary:        Verbs provider for VMware's paravirtual RDMA adapter
# The package of the stock provider, whose configuration file lists ours.
Requires:       %{_sysconfdir}/libibverbs.d/vmw_pvrdma.driver

%description provider %{about}

This package has a libibverbs provider that takes precedence over the stock
one. It serves every release of rdma-core from 33 on.

%package doctor
Summary:        Diagnosis tool for VMware's paravirtual RDMA adapter
Suggests:       perftest

%description doctor %{about}

This package has pvrdma-doctor, which shows whether RDMA works, names the fix
for each problem, and tests the adapter. It works with the in-tree driver too.

%prep
%setup -q

%build
%{?set_build_flags}
%make_build doctor provider

%install
make dkms-source boot-files provider-package DESTDIR=%{buildroot}
install -D -m 755 -t %{buildroot}%{_bindir} build/pvrdma-doctor
install -D -m 644 -t %{buildroot}%{_mandir}/man1 tools/doctor/pvrdma-doctor.1
# An older rpm looks for dependencies only in executable files.
chmod 755 %{buildroot}%{provider_dir}/libpvrdma.so
strip %{buildroot}%{_bindir}/pvrdma-doctor %{buildroot}%{provider_dir}/check-provider
strip %{buildroot}%{provider_dir}/libpvrdma.so

# The other tests boot guests, and need root and a network to set up.
%check
build/provider/check-provider

%pre dkms
@include system.sh@
@include boot.sh@
@include checks.sh@
@include secure_boot.sh@
if [ "$1" = 1 ]; then
    check_not_installed_from_source
    check_system
    stop_if_refused
fi

# DKMS does not know which build of a version it has, so an upgrade removes and adds as well.
%preun dkms
dkms remove %{name}/%{version} --all || :

%postun dkms
@include boot.sh@
remove_dangling_weak_updates
if [ "$1" = 0 ]; then
    remove_ethernet_setting
    remove_ethernet_choice
    refresh_initramfs
    advise_after_removal
fi

# In an upgrade, only this script runs after the old package's.
%posttrans dkms
@include boot.sh@
$ETHERNET_COMMAND configure
dkms add %{name}/%{version}
for kernel in $(target_kernels); do
    dkms install --force %{name}/%{version} -k "$kernel"
done
refresh_initramfs
advise_after_dkms

%pre provider
@include checks.sh@
[ "$1" != 1 ] || check_not_installed_from_source
stop_if_refused

%preun provider
[ "$1" != 0 ] || %{provider_dir}/enable-provider --undo

%posttrans provider
%{provider_dir}/enable-provider || :

# Any change of rdma-core changes the providers in that directory. This runs once all is in place.
%transfiletriggerin provider -- /usr/lib64/libibverbs/
%{provider_dir}/enable-provider </dev/null || :

# zypper runs no such trigger with an older rpm. This one runs once the old files are gone.
%triggerpostun provider -- libibverbs, libibverbs1
%{provider_dir}/enable-provider || :

%files dkms
%license COPYING LICENSE
%{_usrsrc}/%{name}-%{version}
%dir %{_prefix}/lib/dracut
%dir %{dracut_dir}
%{dracut_dir}/50pvrdma
%{_prefix}/lib/modprobe.d/vmw_pvrdma-softdep.conf
%{_prefix}/sbin/pvrdma-ethernet
%{_mandir}/man8/pvrdma-ethernet.8*

%files provider
%license COPYING LICENSE
%{provider_dir}

%files doctor
%license COPYING LICENSE
%{_bindir}/pvrdma-doctor
%{_mandir}/man1/pvrdma-doctor.1*

%changelog
* Wed Dec 30 2026 The vmw_pvrdma contributors <maintainers@users.noreply.vmwpvrdma.example> - 0.2.0-1
- First release as RPM packages.
