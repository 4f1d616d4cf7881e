kind: StateTemplate
name: base
spec:
  Description: What every machine has.
  Parameters:
    contact: {Type: String, Description: Who to call about this machine., Default: ops@example.com}
    time_server: {Type: String, Default: ntp.example.com}
  States:
    - ResourceType: File
      Properties:
        DestinationPath: /etc/motd
        Mode: "0644"
        Contents: |
          {{ node.name }} ({{ facts.os }}, {{ facts.cpus }} CPUs) is managed by Drover.
          Changes made by hand are undone. Questions: {{ contact }}
    - ResourceType: File
      Properties:
        DestinationPath: /etc/chrony/sources.d/site.sources
        Contents: |
          server {{ time_server }} iburst
---
kind: StateConfiguration
name: base
spec:
  description: The message of the day and the time server.
  template: base
  mode: ApplyAndAutoCorrect
  targets: {all: true}
---
kind: StateTemplate
name: sshd
spec:
  Description: Keys only, and no root log-in.
  Parameters:
    max_tries: {Type: Number, Default: 3, MinValue: 1, MaxValue: 10}
  States:
    - ResourceType: File
      Properties:
        DestinationPath: /etc/ssh/sshd_config.d/10-hardening.conf
        Mode: "0600"
        Contents: |
          PermitRootLogin no
          PasswordAuthentication no
          MaxAuthTries {{ max_tries }}
    - ResourceType: File
      Properties:
        DestinationPath: /root/.rhosts
        Ensure: Absent
---
kind: StateConfiguration
name: sshd
spec:
  description: Reports a change to sshd, and leaves it for a person to judge.
  template: sshd
  mode: ApplyAndMonitor
  schedule: {cron: "0 3 * * * Europe/Berlin"}
  targets: {all: true, exclude: [build]}
---
kind: StateTemplate
name: nginx-site
spec:
  Description: One nginx virtual host with its document root.
  Parameters:
    site: {Type: String, Description: The site's host name., AllowedPattern: "[a-z0-9.-]+"}
    port: {Type: Number, Default: 80, MinValue: 1, MaxValue: 65535}
  States:
    - ResourceType: File
      Properties:
        DestinationPath: /var/www/{{ site }}
        State: Directory
        Mode: "0755"
    - ResourceType: File
      Properties:
        DestinationPath: /etc/nginx/sites-available/{{ site }}
        Contents: |
          server {
              listen {{ port }};
              server_name {{ site }};
              root /var/www/{{ site }};
              add_header X-Served-By {{ node.name }};
          }
    - ResourceType: File
      Properties:
        DestinationPath: /etc/nginx/sites-enabled/{{ site }}
        State: Link
        Target: ../sites-available/{{ site }}
---
kind: StateConfiguration
name: shop
spec:
  description: The shop's virtual host.
  template: nginx-site
  parameters: {site: shop.example.com}
  mode: ApplyAndAutoCorrect
  schedule: {rate: 10 minutes}
  targets: {tags: [web]}
---
kind: StateTemplate
name: postgresql-tuning
spec:
  Description: Starting values that the database's owner may then change.
  Parameters:
    shared_buffers: {Type: String, Default: 2GB, AllowedValues: [512MB, 2GB, 8GB]}
  States:
    - ResourceType: File
      Properties:
        DestinationPath: /etc/postgresql/conf.d/tuning.conf
        Mode: "0640"
        Contents: |
          shared_buffers = {{ shared_buffers }}
          max_parallel_workers = {{ facts.cpus }}
---
kind: StateConfiguration
name: postgresql-tuning
spec:
  description: Written once for each revision.
  template: postgresql-tuning
  mode: ApplyOnly
  targets: {tags: [db]}
