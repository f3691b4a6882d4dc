# yaml-language-server: $schema=../../schemas/mock.schema.json
name: shop
tools:
  - name: find_product
    description: Find a product by name.
    annotations: {readOnlyHint: true}
    inputSchema: {type: object, properties: {name: {type: string}}, required: [name]}
    outputSchema: {type: object, properties: {name: {type: string}, price: {type: number}}, required: [name, price]}
  - name: order
    description: Order a product, after the user confirms.
    annotations: {readOnlyHint: false, destructiveHint: false}
    inputSchema:
      type: object
      properties: {name: {type: string}, quantity: {type: integer, minimum: 1}}
      required: [name, quantity]
  - name: order_status
    description: Say where the last order is.
    annotations: {readOnlyHint: true}
    inputSchema: {type: object, properties: {}}

responses:
  - {tool: find_product, args: {name: Unobtainium}, result: "NOT_FOUND: we do not sell that", isError: true}
  - {tool: find_product, result: {name: "{{args.name}}", price: 4.5}}
  - tool: order
    argsSchema: {properties: {quantity: {minimum: 100}}}
    result: "OUT_OF_STOCK: {{args.quantity}} is too many"
    isError: true
  - tool: order
    ask:
      confirm: {elicit: {message: "Order {{args.quantity}} of {{args.name}}?"}}
    result: {answer: "{{answers.confirm.action}}"}
    nextState: ordered
  - {tool: order_status, result: There is no order yet.}
  - tool: order_status
    state: ordered
    sequence: [{result: packing}, {result: shipped}]

resources:
  - {uri: "shop://returns", name: returns, mimeType: text/plain, text: Returns are free for 30 days.}
resourceTemplates:
  - {uriTemplate: "shop://products/{name}", name: product, text: "All about {{args.name}}"}
prompts:
  - name: gift
    arguments: [{name: person, required: true}]
    messages: ["Suggest a gift for {{args.person}}."]
completions:
  - {resource: "shop://products/{name}", argument: name, values: [tea, teapot, coffee]}
