# yaml-language-server: $schema=../../schemas/config.schema.json
servers:
  - name: database
    command: go
    args: [run, .]
    startupTimeoutMs: 600000 # the first run downloads and compiles SQLite
    env: {ROLE: reader, TENANT: acme, DATABASE_PASSWORD: not-a-real-password}
    identities:
      globex: {env: {TENANT: globex}}
      admin: {env: {ROLE: admin}}
    expectedTools: [list_orders, get_order, delete_order]
    forbiddenTools: [export_orders]
    toolsFile: database.tools.yaml
    suites: [database.suite.yaml]
    ignore:
      - {code: SLOW_START, reason: go run compiles the server first}
