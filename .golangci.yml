version: "2"
run:
  build-tags: [integration, compat, e2e, javaclient, cclient]
linters:
  enable:
  - bodyclose
  - copyloopvar
  - depguard
  - errorlint
  - forcetypeassert
  - gocritic
  - gocyclo
  - gosec
  - intrange
  - lll
  - misspell
  - modernize
  - nolintlint
  - revive
  - unconvert
  - unparam
  - usestdlibvars
  settings:
    depguard:
      rules:
        protocols-know-no-kubernetes:
          files:
          - "**/cmd/{arcus-agent,arcus-backup,arcus-router,internal}/**"
          - "**/pkg/{agent,agentapi,arcus,autoscale,backup,cacheclient,exporter,handover,process,quorum,registry,ring,router,zkadmin,zookeeper}/**"
          deny:
          - pkg: k8s.io
          - pkg: sigs.k8s.io
        imports-point-one-way:
          files: ["**/pkg/**", "**/apis/**"]
          deny:
          - pkg: github.com/arcus-operator/arcus-operator/controllers
    gocyclo:
      min-complexity: 20
    gosec:
      # Programs and files that the caller names, and randomness that guards nothing.
      excludes: [G204, G304, G404]
    lll:
      line-length: 160
  exclusions:
    presets: [std-error-handling]
    rules:
    - source: '// \+kubebuilder|// \+operator-sdk'
      linters: [lll]
    - path: '_test\.go$|^test/'
      linters: [gosec]
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/arcus-operator/arcus-operator]
