# yaml-language-server: $schema=../../schemas/suite.schema.json
# mcprove test examples/rates --session examples/rates/rates.har --upstream-faults
schemaVersion: 1
id: rates
name: Rates
server: {command: go, args: [run, .], env: {RATES_API_KEY: dummy}, startupTimeoutMs: 120000}
cases:
  - id: won
    operation: {type: callTool, tool: get_rate, input: {currency: KRW}}
    assertions: [{type: jsonPath, path: $.perDollar, equals: 1350.5}]
