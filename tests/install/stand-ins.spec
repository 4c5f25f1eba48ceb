# What our RPMs require of a system. Debian's libibverbs is packed as EL's is. For all else,
# Debian's own files serve, and a package only says that they are there.

%global debug_package %{nil}
%global __os_install_post %{nil}

Name:           libibverbs
Version:        %{release_of_rdma_core}
Release:        1
Summary:        Stand-in
License:        GPL-2.0-only OR BSD-2-Clause
AutoReq:        no

%description

%package -n system
Summary:        Stand-in
Provides:       /bin/bash /bin/sh /usr/bin/bash /usr/bin/sh /sbin/ldconfig dkms = 3.2 gcc kmod make
Provides:       pkgconfig(json-c) pkgconfig(libibverbs) pkgconfig(libnl-3.0) rtld(GNU_HASH)
Provides:       pkgconfig(libnl-route-3.0)
%(cd /usr/lib/x86_64-linux-gnu; realpath ld-linux* libc.so.6 libdl.so.2 libjson-c.so.5 libnl*.so.200 |
  /usr/lib/rpm/elfdeps --provides | sed 's/^/Provides: /')

%description -n system

%install
install -D -t %{buildroot}/usr/lib64/libibverbs %{libraries}/libibverbs/libvmw_*
install -t %{buildroot}/usr/lib64 $(realpath %{libraries}/libibverbs.so.1)
cp -P %{libraries}/libibverbs.so.1 %{buildroot}/usr/lib64
mkdir -p %{buildroot}/etc/libibverbs.d
echo driver vmw_pvrdma >%{buildroot}/etc/libibverbs.d/vmw_pvrdma.driver

%post -p /sbin/ldconfig

%files
%config(noreplace) /etc/libibverbs.d/vmw_pvrdma.driver
/usr/lib64/libibverbs
/usr/lib64/libibverbs.so.*

%files -n system
