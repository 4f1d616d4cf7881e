# The .deb and the .rpm. dist.sh sets the variables.
name: drover
version: ${VERSION}
arch: ${ARCH}
platform: linux
section: admin
priority: optional
license: Apache-2.0
maintainer: The Drover authors
description: |-
  Install machines and keep them in their declared state
  Drover's server, agent and command line are one program. This package has
  it and a systemd unit for each of the first two, and starts neither.
contents:
  - {src: "${FILES}/drover", dst: /usr/bin/drover, expand: true, file_info: {mode: 0755}}
  - {src: packaging/drover-server.service, dst: /usr/lib/systemd/system/drover-server.service, file_info: {mode: 0644}}
  - {src: packaging/drover-agent.service, dst: /usr/lib/systemd/system/drover-agent.service, file_info: {mode: 0644}}
  - {dst: /etc/drover, type: dir, file_info: {mode: 0755}}
  # It may come to hold a database's password, and only systemd reads it.
  - {src: packaging/server.env, dst: /etc/drover/server.env, type: config|noreplace, file_info: {mode: 0600}}
  - {src: LICENSE, dst: /usr/share/doc/drover/copyright, packager: deb, file_info: {mode: 0644}}
  - {src: "${FILES}/NOTICES", dst: /usr/share/doc/drover/NOTICES, packager: deb, expand: true, file_info: {mode: 0644}}
  - {dst: /usr/share/licenses/drover, type: dir, packager: rpm, file_info: {mode: 0755}}
  - {src: LICENSE, dst: /usr/share/licenses/drover/LICENSE, type: license, packager: rpm, file_info: {mode: 0644}}
  - {src: "${FILES}/NOTICES", dst: /usr/share/licenses/drover/NOTICES, type: license, packager: rpm, expand: true, file_info: {mode: 0644}}
scripts:
  postinstall: packaging/postinstall.sh
  preremove: packaging/preremove.sh
  postremove: packaging/postremove.sh
rpm:
  # Else it is the name of the machine that built the package.
  buildhost: localhost
# PostgreSQL is only suggested, since most machines run just the agent.
overrides:
  deb:
    depends: [passwd]
    recommends: [ca-certificates]
    suggests: [postgresql, ipxe]
  rpm:
    depends: [/bin/sh, /usr/sbin/useradd]
    recommends: [ca-certificates]
    suggests: [postgresql-server, postgresql-contrib]
