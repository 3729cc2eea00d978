version: "2"

run:
  timeout: 15m

linters:
  # Beside the standard set: errcheck, govet, ineffassign, staticcheck and unused.
  enable:
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocheckcompilerdirectives
    - gocritic
    - makezero
    - misspell
    - nilnesserr
    - nolintlint
    - reassign
    - rowserrcheck
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    govet:
      enable: [nilness, unusedwrite]
    nolintlint:
      require-explanation: true
      require-specific: true
    # Imports point down this list only: app, hub, backend, sessions, internal.
    depguard:
      rules:
        hub:
          files: ["${base-path}/hub/**", "!$test"]
          deny:
            - &app {pkg: switchboard/app, desc: "imports point down: app, hub, backend, sessions, internal"}
        backend:
          files: ["${base-path}/backend/**", "!$test"]
          deny:
            - *app
            - &hub {pkg: switchboard/hub, desc: "imports point down: app, hub, backend, sessions, internal"}
        sessions:
          files: ["${base-path}/sessions/**", "!$test"]
          deny:
            - *app
            - *hub
            - &backend {pkg: switchboard/backend, desc: "imports point down: app, hub, backend, sessions, internal"}
        internal:
          files: ["${base-path}/internal/**", "!$test"]
          deny:
            - *app
            - *hub
            - *backend
            - {pkg: switchboard/sessions, desc: "imports point down: app, hub, backend, sessions, internal"}
        core:
          list-mode: lax
          files: ["${base-path}/backend/live/**"]
          allow: [switchboard/backend/agent$, switchboard/backend/entries$, switchboard/backend/images$]
          deny:
            - {pkg: switchboard/backend, desc: "a feature plugs into the core, which knows none"}
        protocol:
          files: ["${base-path}/sessions/protocol/**"]
          deny:
            - {pkg: switchboard/sessions/store, desc: "the protocol imports nothing of the server"}
        # A test in app/cli holds this for what they import in turn.
        clients:
          list-mode: lax
          files:
            - "${base-path}/app/cli/**"
            - "${base-path}/app/launch/**"
            - "${base-path}/app/remotes/**"
            - "!${base-path}/app/cli/localcmd/**"
            - "!$test"
          allow: [switchboard/hub/client, switchboard/hub/invite, switchboard/hub/preview]
          deny:
            - {pkg: switchboard/app/daemon, desc: &client "a client reaches the daemon only through the protocol"}
            - {pkg: switchboard/backend, desc: *client}
            - {pkg: switchboard/hub, desc: *client}
            - {pkg: switchboard/sessions/store, desc: *client}
        wails:
          files: ["$all", "!${base-path}/app/desktop/**"]
          deny:
            - {pkg: github.com/wailsapp, desc: only app/desktop knows about the window}
  exclusions:
    # Errors from closing, printing and removing, about which nothing can be done.
    presets: [std-error-handling]
    paths: [e2e/tools/node_modules, frontend/node_modules]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [switchboard]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
