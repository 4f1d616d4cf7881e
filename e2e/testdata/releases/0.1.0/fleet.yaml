kind: Tag
name: acme
spec:
  rule: has(facts.vendor) && facts.vendor == "Acme"
---
kind: Tag
name: linux
spec:
  rule: facts.cpus > 0
---
kind: Node
name: spare
spec:
  serial: SN1
---
kind: Profile
name: box
spec:
  type: drover.sandbox-1.0
---
kind: Cluster
name: front
spec:
  profile: host
  desired_capacity: 1
---
kind: Cluster
name: pool
spec:
  profile: box
  desired_capacity: 0
  max_size: 5
  rollout: none
  config:
    node.name.format: pool-$I
---
kind: StateTemplate
name: banner
spec:
  FormatVersion: OOS-2019-06-01-State
  Parameters:
    text:
      Type: String
      Default: hello
  States:
    - ResourceType: File
      Properties:
        Contents: |
          {{ text }} from {{ node.name }}
        DestinationPath: /etc/banner
---
kind: StateTemplate
name: first-boot
spec:
  FormatVersion: OOS-2019-06-01-State
  States:
    - ResourceType: File
      Properties:
        Contents: |
          once
        DestinationPath: /etc/first-boot
---
kind: StateTemplate
name: shop
spec:
  FormatVersion: OOS-2019-06-01-State
  States:
    - ResourceType: File
      Properties:
        Contents: |
          password={{ secret.db-password }}
        DestinationPath: /etc/shop/db.conf
        Mode: "600"
---
kind: StateTemplate
name: stock
spec:
  FormatVersion: OOS-2019-06-01-State
  States:
    - ResourceType: ACS:Inventory
      Properties:
        Policy:
          - applications
---
kind: StateConfiguration
name: first-boot
spec:
  template: first-boot
  mode: ApplyOnly
  schedule:
    rate: 30 minutes
---
kind: StateConfiguration
name: greeting
spec:
  template: banner
  parameters:
    text: welcome
  mode: ApplyAndAutoCorrect
  schedule:
    rate: 30 minutes
  targets:
    all: true
  rollout:
    pause: 0 seconds
---
kind: StateConfiguration
name: shop
spec:
  template: shop
  mode: ApplyAndAutoCorrect
  schedule:
    rate: 30 minutes
  targets:
    all: true
  rollout: none
---
kind: StateConfiguration
name: stock
spec:
  template: stock
  mode: MonitorOnly
  schedule:
    rate: 30 minutes
  targets:
    all: true
  rollout: none
---
kind: Model
name: metal
spec:
  steps:
    - install:
        image: debian
      attempts: 1
---
kind: Model
name: web-server
spec:
  steps:
    - approve: Is it ours?
    - apply: first-boot
---
kind: Policy
name: metal
spec:
  order: 10
  tags:
    - acme
  match: all
  model: metal
  enabled: true
---
kind: Policy
name: web
spec:
  order: 20
  tags:
    - frontend
  match: all
  model: web-server
  enabled: true
---
kind: Plugin
name: tool
spec:
  version: "1"
  rollout:
    pause: 0 seconds
  limits:
    memory: 64MiB
  versions:
    - version: "1"
      image: a
    - version: "2"
      image: b
