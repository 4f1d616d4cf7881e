version: "2"

run:
  timeout: 10m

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
