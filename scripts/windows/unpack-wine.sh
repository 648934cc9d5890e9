#!/bin/bash
# unpack-wine.sh FOLDER FINAL: unpacks Debian 13's Wine 10 into FOLDER, to run once that is renamed to FINAL.
# It brings its own glibc, so it runs on Debian 12 too. The apt that fetches it has its own state, and needs no root.
set -euo pipefail
root=$1 final=$2
apt=$root/apt libraries=usr/lib/x86_64-linux-gnu

. /etc/os-release
mirror=$(apt-get indextargets --format '$(REPO_URI)' "Codename: $VERSION_CODENAME" 'Origin: Debian' | sed -n 1p)
: "${mirror:?apt knows no Debian mirror; run apt-get update}"
mkdir -p "$apt"/{lists/partial,archives/partial,none}
touch "$apt/status"
echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror trixie main" >"$apt/sources.list"
options=(-qq -o "Dir::Etc::SourceList=$apt/sources.list" -o "Dir::Etc::SourceParts=$apt/none"
  -o "Dir::State::Lists=$apt/lists" -o "Dir::State::status=$apt/status" -o "Dir::Cache=$apt"
  -o "APT::Sandbox::User=$(id -un)")
apt-get "${options[@]}" update
(cd "$apt" && apt-get "${options[@]}" download libwine wine64 libc6 libunwind8 liblzma5 libgcc-s1 libz-mingw-w64)
for package in "$apt"/*.deb; do dpkg -x "$package" "$root"; done
rm -r "$apt"

cd "$root"
patchelf --set-interpreter "$final/$libraries/ld-linux-x86-64.so.2" --force-rpath --set-rpath "$final/$libraries" \
  usr/lib/wine/{wine64,wineserver64}
ln -sf wineserver64 usr/lib/wine/wineserver
ln -s . usr/share/wine/wine
# What the package's own install script does: Wine loads only a zlib that is marked as its own.
zlib=$libraries/wine/x86_64-windows/zlib1.dll
cp usr/x86_64-w64-mingw32/lib/zlib1.dll "$zlib"
{ printf 'Wine builtin DLL' && head -c16 /dev/zero; } | dd of="$zlib" bs=1 seek=64 conv=notrunc status=none
