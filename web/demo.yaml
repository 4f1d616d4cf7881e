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
  rollout: none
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
---
kind: Tag
name: site
spec:
  description: Where the machine stands.
  value: facts.site
---
kind: Tag
name: rack
spec:
  description: Its rack, if it knows.
  rule: has(facts.rack)
  value: facts.rack
---
kind: Tag
name: web
spec:
  description: Serves the shop.
  rule: facts.role == "web"
---
kind: Tag
name: db
spec:
  description: Holds a database.
  rule: facts.role == "db" && facts.cpus >= 1
---
kind: Tag
name: public
spec:
  description: Can be reached from the internet.
  rule: facts.role in ["web", "edge"]
---
kind: Model
name: web-server
spec:
  description: Locks sshd down, then serves the shop.
  steps:
    - apply: sshd
    - {apply: shop, timeout: 5 minutes}
---
kind: Model
name: database
spec:
  description: Locks sshd down, then tunes PostgreSQL.
  steps:
    - apply: sshd
    - apply: postgresql-tuning
---
kind: Model
name: inspected-database
spec:
  description: A database that a person has looked at first.
  steps:
    - apply: sshd
    - approve: Rack b2 is new. Check that both power feeds are connected.
    - apply: postgresql-tuning
---
kind: Model
name: plain
spec:
  description: Only locks sshd down.
  steps:
    - apply: sshd
---
kind: Policy
name: new-rack
spec:
  description: Databases in the new rack wait for a person.
  order: 10
  tags: [db, "rack:b2"]
  model: inspected-database
---
kind: Policy
name: databases
spec:
  order: 20
  tags: [db]
  maximum: 2
  model: database
---
kind: Policy
name: web
spec:
  order: 30
  tags: [web]
  maximum: 8
  model: web-server
---
kind: Tag
name: build
spec:
  description: Has time to spare for plugins.
  rule: facts.role == "build"
---
kind: Model
name: plugin-host
spec:
  description: Locks sshd down, then runs plugins.
  steps:
    - apply: sshd
    - supervise: {runtime: process, labels: {pool: general}}
---
kind: Policy
name: plugin-hosts
spec:
  order: 40
  tags: [build]
  model: plugin-host
---
kind: Node
name: spare-1
spec: {serial: DEMO-0001, tags: [spare], metadata: {rack: b2}}
---
kind: Node
name: spare-2
spec:
  macs: ["52:54:00:00:00:01", "52:54:00:00:00:02"]
  tags: [spare]
  network:
    interfaces:
      - {name: lan0, mac: "52:54:00:00:00:01"}
      - {name: lan1, mac: "52:54:00:00:00:02"}
      - {name: bond0, members: [lan0, lan1], mode: 802.3ad, addresses: [192.0.2.5/24], gateway: 192.0.2.1}
---
kind: Model
name: stocktaking
spec:
  description: Reports its hardware at each boot, and powers off.
  steps:
    - boot: inventory
---
kind: Policy
name: spares
spec:
  order: 50
  tags: [spare]
  model: stocktaking
---
kind: Policy
name: others
spec:
  description: Whatever no other policy takes.
  default: true
  model: plain
---
kind: StateTemplate
name: inventory
spec:
  Description: What each machine has, for searching.
  States:
    - ResourceType: Inventory
      Properties:
        Policy: [applications, network, hardware]
---
kind: StateConfiguration
name: inventory
spec:
  description: Collects packages, interfaces and hardware. It changes nothing.
  template: inventory
  mode: MonitorOnly
  targets: {all: true}
---
kind: Profile
name: worker-v1
spec:
  description: A real agent in a folder of the demo.
  type: drover.sandbox-1.0
  properties:
    facts: {role: worker, site: ams, rack: a3, release: "1"}
---
kind: Profile
name: worker-v2
spec:
  description: The next release. Update the cluster to it, and watch the batches.
  type: drover.sandbox-1.0
  properties:
    facts: {role: worker, site: ams, rack: a3, release: "2"}
---
kind: Cluster
name: workers
spec:
  description: Takes jobs from the queue. Stop a member, and it comes back.
  profile: worker-v1
  desired_capacity: 3
  min_size: 1
  max_size: 12
  config: {node.name.format: worker-$I}
  health:
    interval: 2 seconds
    silence: 30 seconds
    backoff: 5 seconds
    recover: [reboot, recreate]
  rollout: {pause: 3 seconds}
---
kind: StateTemplate
name: worker
spec:
  Description: Tells a worker where its jobs are.
  Parameters:
    queue: {Type: String, Default: amqp://queue.example.com/jobs}
  States:
    - ResourceType: File
      Properties:
        DestinationPath: /etc/worker.conf
        Contents: |
          name = {{ node.name }}
          queue = {{ queue }}
---
kind: StateConfiguration
name: worker
spec:
  description: Goes to each member of the cluster, however it came to be.
  template: worker
  mode: ApplyAndAutoCorrect
  targets: {cluster: workers}
  rollout: none
