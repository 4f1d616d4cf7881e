# Two copies of a web server, on supervisors that run containers and have the label zone=eu.
# To upgrade, change `version`: the old copies serve until the new ones are healthy.
kind: Plugin
name: site
spec:
  version: "1.27"
  replicas: 2
  labels: {zone: eu}
  protocol: http
  port: 80
  limits: {memory: 128MiB, cpus: 0.5}
  versions:
    - {version: "1.27", image: "nginx:1.27"}
    - {version: "1.28", image: "nginx:1.28"}
