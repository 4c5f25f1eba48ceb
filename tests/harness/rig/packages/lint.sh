#!/bin/bash
# Unpacks checkpatch, which Debian ships only in the kernel's source.
mkdir -p /usr/lib/rig
tar -xf /usr/src/linux-source-6.12.tar.xz -C /usr/lib/rig --strip-components=1 --occurrence \
	linux-source-6.12/scripts/{checkpatch.pl,const_structs.checkpatch,spelling.txt}
