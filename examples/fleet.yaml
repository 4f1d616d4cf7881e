# A first fleet file: `drover apply -f examples/fleet.yaml`.
# It writes only under /etc/drover-example, so it is safe to try on real machines.
kind: StateTemplate
name: identity
spec:
  Description: Says what a machine is, and who looks after it.
  Parameters:
    team: {Type: String, AllowedValues: [platform, shop]}
  States:
    - ResourceType: File
      Properties:
        DestinationPath: /etc/drover-example/identity
        Mode: "0644"
        Contents: |
          name={{ node.name }}
          system={{ facts.os }} {{ facts.os_version }}
          team={{ team }}
---
kind: StateConfiguration
name: identity
spec:
  template: identity
  parameters: {team: platform}
  mode: ApplyAndAutoCorrect
  targets: {all: true}
---
# From here on, a machine that joins with --tag web is set up once a person approves it.
kind: Tag
name: roomy
spec:
  rule: facts.memory_bytes >= 512 * 1024 * 1024
---
kind: StateTemplate
name: role
spec:
  States:
    - ResourceType: File
      Properties:
        DestinationPath: /etc/drover-example/role
        Contents: "web\n"
---
# It has no targets: the model brings its nodes.
kind: StateConfiguration
name: web-role
spec:
  template: role
  mode: ApplyAndAutoCorrect
---
kind: Model
name: web-server
spec:
  steps:
    - approve: Is this machine meant to serve the shop?
    - apply: web-role
      timeout: 5 minutes
---
kind: Policy
name: web
spec:
  tags: [web, roomy]
  maximum: 20
  model: web-server
