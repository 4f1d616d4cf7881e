version: "2"

run:
  timeout: 10m
  build-tags: [long, baseline, screenshots]

linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
    - gocritic
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    misspell:
      ignore-rules: [enrol, enrols, enrolment]
    nolintlint:
      require-explanation: true
      require-specific: true
    # Imports run one way: main, web, handlers, views and services, models.
    depguard:
      rules:
        models:
          files: ["**/models/**"]
          deny:
            - {pkg: drover/services, desc: models are the bottom layer}
            - {pkg: drover/views, desc: models are the bottom layer}
            - {pkg: drover/handlers, desc: models are the bottom layer}
            - {pkg: drover/web, desc: models are the bottom layer}
        services:
          files: ["**/services/**"]
          deny:
            - {pkg: drover/views, desc: services know no presentation}
            - {pkg: drover/handlers, desc: services know no presentation}
            - {pkg: drover/web, desc: services know no presentation}
            - {pkg: github.com/labstack/echo, desc: services know no presentation}
            - {pkg: github.com/a-h/templ, desc: services know no presentation}
        # A service imports only those before it, and reaches a later one by a job.
        before-query:
          files: ["**/services/{database}/**", "!$test"]
          deny: [{pkg: drover/services/query, desc: it comes later}]
        before-events:
          files: ["**/services/{database,query}/**", "!$test"]
          deny: [{pkg: drover/services/events, desc: it comes later}]
        before-jobs:
          files: ["**/services/{database,query,events}/**", "!$test"]
          deny: [{pkg: drover/services/jobs, desc: it comes later}]
        before-auth:
          files: ["**/services/{database,query,events,jobs}/**", "!$test"]
          deny: [{pkg: drover/services/auth, desc: it comes later}]
        before-secrets:
          files: ["**/services/{database,query,events,jobs,auth}/**", "!$test"]
          deny: [{pkg: drover/services/secrets, desc: it comes later}]
        before-nodes:
          files: ["**/services/{database,query,events,jobs,auth,secrets}/**", "!$test"]
          deny: [{pkg: drover/services/nodes, desc: it comes later}]
        before-gateway:
          files: ["**/services/{database,query,events,jobs,auth,secrets,nodes}/**", "!$test"]
          deny: [{pkg: drover/services/gateway, desc: it comes later}]
        before-rotation:
          files: ["**/services/{database,query,events,jobs,auth,secrets,nodes,gateway}/**", "!$test"]
          deny: [{pkg: drover/services/rotation, desc: it comes later}]
        before-states:
          files: ["**/services/{database,query,events,jobs,auth,secrets,nodes,gateway,rotation}/**", "!$test"]
          deny: [{pkg: drover/services/states, desc: it comes later}]
        before-inventory:
          files: ["**/services/{database,query,events,jobs,auth,secrets,nodes,gateway,rotation,states}/**", "!$test"]
          deny: [{pkg: drover/services/inventory, desc: it comes later}]
        before-netboot:
          files: ["**/services/{database,query,events,jobs,auth,secrets,nodes,gateway,rotation,states,inventory,images}/**", "!$test"]
          deny: [{pkg: drover/services/netboot, desc: it comes later}]
        before-supervisors:
          files: ["**/services/{database,query,events,jobs,auth,secrets,nodes,gateway,rotation,states,inventory,images,netboot}/**", "!$test"]
          deny: [{pkg: drover/services/supervisors, desc: it comes later}]
        before-clusters:
          files: ["**/services/{database,query,events,jobs,auth,secrets,nodes,gateway,rotation,states,inventory,images,netboot,supervisors}/**", "!$test"]
          deny: [{pkg: drover/services/clusters, desc: it comes later}]
        before-policies:
          files: ["**/services/{database,query,events,jobs,auth,secrets,nodes,gateway,rotation,states,inventory,images,netboot,supervisors,clusters}/**", "!$test"]
          deny: [{pkg: drover/services/policies, desc: it comes later}]
        before-alerts:
          files: ["**/services/{database,query,events,jobs,auth,secrets,nodes,gateway,rotation,states,inventory,images,netboot,supervisors,clusters,policies}/**", "!$test"]
          deny: [{pkg: drover/services/alerts, desc: it comes later}]
        before-operations:
          files: ["**/services/{database,query,events,jobs,auth,secrets,nodes,gateway,rotation,states,inventory,images,netboot,supervisors,clusters,policies}/**", "!$test"]
          deny: [{pkg: drover/services/operations, desc: it comes later}]
        before-integrations:
          files: ["**/services/{database,query,events,jobs,auth,secrets,nodes,gateway,rotation,states,inventory,images,netboot,supervisors,clusters,policies,alerts}/**", "!$test"]
          deny: [{pkg: drover/services/integrations, desc: it comes later}]
        before-fleetfile:
          files: ["**/services/{database,query,events,jobs,auth,secrets,nodes,gateway,rotation,states,inventory,images,netboot,supervisors,clusters,policies}/**", "!$test"]
          deny: [{pkg: drover/services/fleetfile, desc: it comes later}]
        before-backup:
          files: ["**/services/**", "!**/services/{backup,fleettest}/**", "!$test"]
          deny: [{pkg: drover/services/backup, desc: it comes later}]
        views:
          files: ["**/views/**"]
          deny:
            - {pkg: drover/services, desc: views are handed their data}
            - {pkg: drover/handlers, desc: views are handed their data}
            - {pkg: drover/web, desc: views are handed their data}
        handlers:
          files: ["**/handlers/**", "!$test"]
          deny:
            - {pkg: drover/web, desc: web assembles the handlers}
            - {pkg: gorm.io, desc: handlers hold no SQL}
            - {pkg: database/sql, desc: handlers hold no SQL}
        batch:
          files: ["**/services/batch/**", "!$test"]
          deny: [{pkg: drover/services, desc: the planner only decides}]
        start-up:
          files: ["!$test", "!**/kubetest/**"]
          deny:
            - {pkg: k8s.io/api/, desc: every command would link it and run its initialisers}
            - {pkg: k8s.io/client-go/kubernetes, desc: every command would link it and run its initialisers}
            - {pkg: k8s.io/client-go/informers, desc: every command would link it and run its initialisers}
            - {pkg: k8s.io/client-go/discovery, desc: every command would link it and run its initialisers}
        on-the-node:
          files:
            - "**/models/spec/**"
            - "**/models/protocol/**"
            - "**/models/schedule/**"
            - "**/models/expr/**"
            - "**/services/resources/**"
            - "**/services/template/**"
            - "**/services/agent/**"
          deny:
            - {pkg: drover/models$, desc: what runs on a node knows no database}
            - {pkg: drover/services/database, desc: what runs on a node knows no database}
            - {pkg: gorm.io, desc: what runs on a node knows no database}
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [drover]
