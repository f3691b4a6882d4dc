# yaml-language-server: $schema=../../schemas/suite.schema.json
# What takes more than one call to prove. The config names the server.
schemaVersion: 1
id: database
name: A denied write changes nothing
cases:
  - id: before
    operation: {type: callTool, tool: list_orders}
    capture: {rows: $.rows}
    assertions:
      - {type: jsonPath, path: $.source, equals: orders}
      - {type: jsonPath, path: $.freshness, maxAge: 1m}
  - id: denied
    operation: {type: callTool, tool: delete_order, input: {id: 1}}
    assertions:
      - {type: errorCode, expected: WRITE_NOT_ALLOWED}
      - {type: bodyMatchesSchema, schema: {type: object, required: [code, message]}}
      - {type: noLeaks}
  - id: unchanged
    operation: {type: callTool, tool: list_orders}
    assertions: [{type: jsonPath, path: $.rows, equals: "{{rows}}"}]
  - id: export-is-refused
    operation: {type: callTool, tool: export_orders}
    assertions: [{type: errorCode, expected: -32602}]
