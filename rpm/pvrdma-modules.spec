# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# "make kmod-rpm" fills in this template, and has built the files already.

# Stripping the module would remove its signature.
%global __os_install_post %{nil}
%global debug_package %{nil}
%global _build_id_links none

Name:           pvrdma-modules-@KERNEL@
Version:        @VERSION@
Release:        1%{?dist}
Summary:        Built kernel module for VMware's paravirtual RDMA adapter
License:        GPL-2.0-only OR BSD-2-Clause
# Generated dependencies would name kernel symbols, and keep this kernel from being removed.
AutoReqProv:    no
Requires:       kmod
Recommends:     pvrdma-doctor
Recommends:     pvrdma-provider
Recommends:     rdma-core
Conflicts:      pvrdma-dkms

%description
PVRDMA is the network adapter that gives a vSphere guest RDMA over Converged
Ethernet. This driver is independent of VMware.

This package has the vmw_pvrdma module, built for Linux @KERNEL@.

%prep
%setup -q -c -T
cp %{_sourcedir}/COPYING %{_sourcedir}/LICENSE .

%build

%install
cp -R %{_sourcedir}/root/. %{buildroot}

%pre
@include system.sh@
@include checks.sh@
@include secure_boot.sh@
@include kmod.sh@
check_kmod "@KERNEL@" "@CERTIFICATE@"

%postun
@include boot.sh@
@include kmod.sh@
if [ "$1" = 0 ]; then
    link_ethernet_command "@KERNEL@"
    remove_ethernet_choice
    after_kmod_removal "@KERNEL@"
fi

%posttrans
@include boot.sh@
@include kmod.sh@
after_kmod_install "@KERNEL@"

%files
%license COPYING LICENSE
%dir %{dirname:@MODULE@}
@MODULE@
%dir %{_prefix}/lib/dracut
%dir %{_prefix}/lib/dracut/modules.d
%{_prefix}/lib/dracut/modules.d/50pvrdma-@KERNEL@
%{_prefix}/lib/modprobe.d/vmw_pvrdma-softdep-@KERNEL@.conf
%{_prefix}/lib/pvrdma-modules-@KERNEL@

%changelog
* Wed Dec 30 2026 The vmw_pvrdma contributors <maintainers@users.noreply.vmwpvrdma.example> - 0.2.0-1
- First release as a binary package.
