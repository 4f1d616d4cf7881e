#!/bin/sh
# Usage: dist.sh FOLDER PLATFORM...
# Builds a release into FOLDER. `make dist` runs it, and sets VERSION and LDFLAGS.
set -eu
dist=$1
shift

# Dates in archives are the commit's, so that the same commit gives the same files.
SOURCE_DATE_EPOCH=${SOURCE_DATE_EPOCH:-$(git log -1 --format=%ct 2>/dev/null || date +%s)}
export SOURCE_DATE_EPOCH VERSION

mkdir -p "$dist"
rm -f "$dist"/drover[-_]* "$dist/SHA256SUMS"
for platform; do
	os=${platform%/*} arch=${platform#*/}
	echo "Building $VERSION for $platform"
	files=$dist/$os-$arch
	mkdir -p "$files"
	go run ./packaging/notices "$os" "$arch" >"$files/NOTICES"
	cp LICENSE "$files"
	GOOS=$os GOARCH=$arch CGO_ENABLED=0 go build -trimpath -ldflags "$LDFLAGS" -o "$files/drover" .
	tar -c -C "$files" --owner=0 --group=0 --numeric-owner --mode=u=rwX,go=rX --mtime="@$SOURCE_DATE_EPOCH" -I 'gzip -n' \
		-f "$dist/drover-$VERSION-$os-$arch.tar.gz" drover LICENSE NOTICES
	[ "$os" = linux ] || continue
	for format in deb rpm; do
		FILES=$files ARCH=$arch nfpm package --config packaging/nfpm.yaml --packager $format --target "$dist" >/dev/null
	done
done
cd "$dist"
sha256sum drover[-_]* >SHA256SUMS
cat SHA256SUMS
