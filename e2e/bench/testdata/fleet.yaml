# Nothing here names a node: facts give tags, a tag picks the policy, and its model applies the configuration.
kind: Tag
name: large
spec:
  rule: facts.cpus >= 16 && facts.disks.exists(d, !d.rotational)
---
kind: Tag
name: site
spec:
  value: facts.site
---
kind: StateTemplate
name: web
spec:
  Parameters:
    Release: {Type: String}
  States:
    - ResourceType: File
      Properties: {DestinationPath: /etc/motd, Contents: "{{ node.name }} in {{ facts.site }}, release {{ Release }}\n"}
    - ResourceType: File
      Properties: {DestinationPath: /etc/web/web.conf, Contents: "listen={{ facts.ip }}\nworkers={{ facts.cpus }}\n"}
    - ResourceType: File
      Properties: {DestinationPath: /etc/web/place, Contents: "rack={{ facts.rack }}\n"}
---
kind: StateConfiguration
name: web
spec:
  template: web
  mode: ApplyAndAutoCorrect
  parameters: {Release: first}
  rollout: none
---
kind: Model
name: web
spec:
  steps:
    - apply: web
---
kind: Policy
name: web
spec:
  tags: [large]
  model: web
