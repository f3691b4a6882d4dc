# yaml-language-server: $schema=../../schemas/suite.schema.json
schemaVersion: 1
id: shop
name: Shop
server: {mock: shop.mock.yaml}
cases:
  - id: find
    operation: {type: callTool, tool: find_product, input: {name: tea}}
    assertions: [{type: jsonPath, path: $, equals: {name: tea, price: 4.5}}]
  - id: too-many
    operation: {type: callTool, tool: order, input: {name: tea, quantity: 500}}
    assertions: [{type: errorCode, expected: OUT_OF_STOCK}]
  - id: order
    operation: {type: callTool, tool: order, input: {name: tea, quantity: 2}}
    answers: {elicitation: {action: accept}}
    assertions: [{type: jsonPath, path: $.answer, equals: accept}]
  - id: packing
    operation: {type: callTool, tool: order_status}
    assertions: [{type: contains, text: packing}]
  - id: shipped
    operation: {type: callTool, tool: order_status}
    assertions: [{type: contains, text: shipped}]
  - id: product-page
    operation: {type: readResource, uri: "shop://products/teapot"}
    assertions: [{type: contains, text: All about teapot}]
  - id: gift
    operation: {type: getPrompt, prompt: gift, input: {person: a colleague}}
    assertions: [{type: contains, text: for a colleague}]
  - id: complete
    operation: {type: complete, uri: "shop://products/{name}", argument: {name: name, value: te}}
    assertions: [{type: jsonPath, path: $.completion.values, equals: [tea, teapot]}]
