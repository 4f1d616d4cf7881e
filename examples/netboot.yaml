# Installs every blank machine that is tagged metal. It needs an image:
#   drover image add debian-13 debian-13.raw.zst
kind: Node
name: db-1
spec:
  serial: CZ2001
  tags: [metal]
  network:
    interfaces:
      - {name: lan0, mac: "52:54:00:00:00:01"}
      - {name: lan1, mac: "52:54:00:00:00:02"}
      - {name: bond0, members: [lan0, lan1], mode: 802.3ad, addresses: [192.0.2.5/24], gateway: 192.0.2.1}
    dns: [192.0.2.1]
---
kind: Model
name: debian
spec:
  steps:
    - install:
        image: debian-13
        disk: {min_size: 20GiB}
---
kind: Policy
name: metal
spec:
  tags: [metal]
  model: debian
