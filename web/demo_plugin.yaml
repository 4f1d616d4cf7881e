kind: Plugin
name: hello
spec:
  description: Answers with its version. Run 1.1, or see 2.0-broken halt its upgrade.
  version: "1.0"
  replicas: 2
  labels: {pool: general}
  protocol: http
  health: {path: /healthz}
  rollout: {pause: 3 seconds}
  versions:
    - version: 2.0-broken
      binary: BINARY
      args: [demo-plugin, --crash, "3", --message, "cannot read /etc/hello/licence: no such file"]
    - version: "1.1"
      binary: BINARY
      args: [demo-plugin, --version, "1.1", --every, 2s]
    - version: "1.0"
      binary: BINARY
      args: [demo-plugin, --version, "1.0", --every, 2s]
