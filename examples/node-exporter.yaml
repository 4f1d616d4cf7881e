# A program from an archive, with its own user and unit: Prometheus's node exporter.
# Each version has a folder of its own, so an upgrade or a rollback is a new unit file and a restart.
#
#   drover state check examples/node-exporter.yaml --param version=1.8.2 --param checksum=...
kind: StateTemplate
name: node-exporter
spec:
  Description: The Prometheus node exporter, from its release archive.
  Parameters:
    version: {Type: String, AllowedPattern: "[0-9][0-9a-z.-]*"}
    checksum: {Type: String, Description: The archive's line in the release's sha256sums.txt.}
    arch: {Type: String, Default: amd64, AllowedPattern: "[0-9a-z]+"}
    port: {Type: Number, Default: 9100, MinValue: 1024, MaxValue: 65535}
    releases: {Type: String, Default: "https://github.com/prometheus/node_exporter/releases/download"}
  States:
    - ResourceType: User
      Properties: {Name: node-exporter, System: true, Home: /nonexistent, Shell: /usr/sbin/nologin}

    - ResourceType: Archive
      Notify: node-exporter
      Properties:
        SourcePath: "{{ releases }}/v{{ version }}/node_exporter-{{ version }}.linux-{{ arch }}.tar.gz"
        Checksum: "{{ checksum }}"
        DestinationPath: /opt/node-exporter/{{ version }}
        StripComponents: 1

    - ResourceType: File
      Notify: node-exporter
      Properties:
        DestinationPath: /etc/systemd/system/node-exporter.service
        Contents: |
          # Managed by Drover.
          [Unit]
          Description=Prometheus node exporter
          After=network.target

          [Service]
          User=node-exporter
          ExecStart=/opt/node-exporter/{{ version }}/node_exporter --web.listen-address=:{{ port }}
          Restart=on-failure
          NoNewPrivileges=yes
          ProtectSystem=strict

          [Install]
          WantedBy=multi-user.target

    - Name: node-exporter
      ResourceType: Service
      Properties: {Name: node-exporter, Ensure: Running, Enabled: true}

    - ResourceType: Verify
      Properties: {URL: "http://127.0.0.1:{{ port }}/metrics", Contains: node_exporter_build_info}
