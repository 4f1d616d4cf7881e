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
