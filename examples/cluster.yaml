# Three nodes that are made, configured and kept alive.
# They are sandboxes, so start the server with `drover serve --sandbox`, then:
#   drover apply -f examples/cluster.yaml --wait
#   drover cluster show pool
kind: Profile
name: pool-box
spec:
  type: drover.sandbox-1.0
  properties:
    facts: {site: lab}
---
kind: Cluster
name: pool
spec:
  profile: pool-box
  desired_capacity: 3
  min_size: 1
  max_size: 10
  config: {node.name.format: pool-$2I}
  health:
    silence: 2 minutes
    recover: [reboot, recreate]   # recreate loses what is on the machine
---
kind: StateTemplate
name: member
spec:
  Description: Tells a machine where it belongs.
  Parameters:
    pool: {Type: String}
  States:
    - ResourceType: File
      Properties:
        DestinationPath: /etc/drover-example/member
        Contents: "{{ node.name }} is in {{ pool }}, at {{ facts.site }}.\n"
---
kind: StateConfiguration
name: member
spec:
  template: member
  parameters: {pool: the pool}
  mode: ApplyAndAutoCorrect
  targets: {cluster: pool}
