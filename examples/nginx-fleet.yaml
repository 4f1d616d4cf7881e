# Gives the nodes tagged "web" their virtual hosts.
#
#   drover apply -f examples/nginx.yaml -f examples/nginx-fleet.yaml --dry-run
kind: StateConfiguration
name: nginx
spec:
  template: nginx
  mode: ApplyAndAutoCorrect
  targets: {tags: [web]}
  parameters:
    sites:
      www.example.com: {}
  # An override replaces the whole list. One for a node wins over one for its tags.
  overrides:
    - tags: [staging]
      parameters:
        sites:
          staging.example.com: {extra: "add_header X-Robots-Tag noindex;"}
    - nodes: [web-2]
      parameters:
        sites:
          www.example.com: {}
          shop.example.com: {proxy: "http://127.0.0.1:3000"}
