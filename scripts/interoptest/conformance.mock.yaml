# The tools, resources and prompts that the conformance suite's server scenarios ask for by name.
shared:
  - &none {type: object, properties: {}}
  - &pixel {type: image, mimeType: image/png, data: iVBORw0KGgo=}
  - &who {elicit: {message: Who are you?, requestedSchema: {type: object, properties: {name: {type: string}}, required: [name]}}}
tools:
  - {name: test_simple_text, description: Text., inputSchema: *none}
  - {name: test_image_content, description: An image., inputSchema: *none}
  - {name: test_audio_content, description: A sound., inputSchema: *none}
  - {name: test_embedded_resource, description: A resource., inputSchema: *none}
  - {name: test_multiple_content_types, description: Three blocks., inputSchema: *none}
  - {name: test_tool_with_logging, description: Logs., inputSchema: *none}
  - {name: test_logging_tool, description: Logs., inputSchema: *none}
  - {name: test_tool_with_progress, description: Reports progress., inputSchema: *none}
  - {name: test_error_handling, description: Fails., inputSchema: *none}
  - {name: test_sampling, description: Samples., inputSchema: {type: object, properties: {prompt: {type: string}}, required: [prompt]}}
  - {name: test_elicitation, description: Asks., inputSchema: {type: object, properties: {message: {type: string}}, required: [message]}}
  - {name: test_elicitation_sep1034_defaults, description: Asks with defaults., inputSchema: *none}
  - {name: test_elicitation_sep1330_enums, description: Asks with choices., inputSchema: *none}
  - {name: test_missing_capability, description: Needs sampling., inputSchema: *none}
  - {name: test_streaming_elicitation, description: Asks., inputSchema: *none}
  - {name: test_trigger_tool_change, description: Announces a change., inputSchema: *none}
  - {name: test_trigger_prompt_change, description: Announces a change., inputSchema: *none}
  - {name: test_input_required_result_elicitation, description: Asks., inputSchema: *none}
  - {name: test_input_required_result_sampling, description: Samples., inputSchema: *none}
  - {name: test_input_required_result_list_roots, description: Lists roots., inputSchema: *none}
  - {name: test_input_required_result_request_state, description: Keeps state., inputSchema: *none}
  - {name: test_input_required_result_multiple_inputs, description: Asks for three things., inputSchema: *none}
  - {name: test_input_required_result_multi_round, description: Asks twice., inputSchema: *none}
  - {name: test_input_required_result_tampered_state, description: Guards its state., inputSchema: *none}
  - {name: test_input_required_result_capabilities, description: Asks what it can., inputSchema: *none}
  - {name: regional, description: Has a header., inputSchema: {type: object, properties: {region: {type: string, x-mcp-header: Region}}}}
responses:
  - {tool: test_simple_text, result: Some simple text.}
  - {tool: test_image_content, content: [*pixel]}
  - {tool: test_audio_content, content: [{type: audio, mimeType: audio/wav, data: UklGRg==}]}
  - {tool: test_embedded_resource, content: [&inner {type: resource, resource: {uri: "test://inner", mimeType: text/plain, text: Inside.}}]}
  - {tool: test_multiple_content_types, content: [Three kinds., *pixel, *inner]}
  - {tool: test_tool_with_logging, log: [one, two, three], delayMs: 90, result: Logged.}
  - {tool: test_logging_tool, log: [one], result: Logged.}
  - tool: test_tool_with_progress
    progress: [{progress: 0, total: 100}, {progress: 50, total: 100}, {progress: 100, total: 100}]
    delayMs: 90
    result: Done.
  - {tool: test_error_handling, result: It failed on purpose., isError: true}
  - {tool: test_sampling, ask: {model: {sample: "{{args.prompt}}"}}, result: "The model said {{answers.model.content.text}}"}
  - tool: test_elicitation
    ask:
      user: {elicit: {message: "{{args.message}}", requestedSchema: {type: object, properties: {username: {type: string}, email: {type: string}}}}}
    result: "The user said {{answers.user}}"
  - tool: test_elicitation_sep1034_defaults
    ask:
      form:
        elicit:
          message: Check these.
          requestedSchema:
            type: object
            properties:
              name: {type: string, default: John Doe}
              age: {type: integer, default: 30}
              score: {type: number, default: 95.5}
              status: {type: string, enum: [active, inactive, pending], default: active}
              verified: {type: boolean, default: true}
    result: "{{answers.form}}"
  - tool: test_elicitation_sep1330_enums
    ask:
      form:
        elicit:
          message: Choose.
          requestedSchema:
            type: object
            properties:
              untitledSingle: &plain {type: string, enum: [option1, option2, option3]}
              titledSingle: {type: string, oneOf: &titled [{const: value1, title: One}, {const: value2, title: Two}]}
              legacyEnum: {type: string, enum: [opt1, opt2], enumNames: [One, Two]}
              untitledMulti: {type: array, items: *plain}
              titledMulti: {type: array, items: {anyOf: *titled}}
    result: "{{answers.form}}"
  - {tool: test_missing_capability, ask: {model: {sample: Hello}}, result: Sampled.}
  - {tool: test_streaming_elicitation, ask: {user: *who}, result: Asked.}
  - {tool: test_trigger_tool_change, notify: [tools], result: Announced.}
  - {tool: test_trigger_prompt_change, notify: [prompts], result: Announced.}
  - {tool: test_input_required_result_elicitation, ask: {user_name: *who}, result: "Hello, {{answers.user_name.content.name}}!"}
  - {tool: test_input_required_result_sampling, ask: {capital_question: {sample: Name a capital.}}, result: "{{answers.capital_question.content.text}}"}
  - {tool: test_input_required_result_list_roots, ask: {client_roots: {roots: true}}, result: "{{answers.client_roots.roots}}"}
  - {tool: test_input_required_result_request_state, ask: {confirm: *who}, result: state-ok}
  - {tool: test_input_required_result_multiple_inputs, ask: {user_name: *who, greeting: {sample: Greet.}, client_roots: {roots: true}}, result: All three.}
  - {tool: test_input_required_result_multi_round, ask: [{step1: *who}, {step2: *who}], result: Twice.}
  - {tool: test_input_required_result_tampered_state, ask: {confirm: *who}, result: Intact.}
  - tool: test_input_required_result_capabilities
    ask: {user: {<<: *who, optional: true}, model: {sample: Hello, optional: true}}
    result: Asked.
  - {tool: regional, result: "In {{args.region}}"}
  - {prompt: test_input_required_result_prompt, ask: {user_context: *who}, messages: ["Use {{answers.user_context.content}}"]}
resources:
  - {uri: "test://static-text", name: text, description: Text., mimeType: text/plain, text: Some text.}
  - {uri: "test://static-binary", name: binary, description: Bytes., mimeType: image/png, blob: iVBORw0KGgo=}
  - {uri: "test://watched-resource", name: watched, description: Watched., text: Watched.}
resourceTemplates:
  - {uriTemplate: "test://template/{id}/data", name: data, description: By id., mimeType: application/json, text: {id: "{{args.id}}"}}
prompts:
  - {name: test_simple_prompt, description: Simple., messages: [A simple prompt.]}
  - name: test_prompt_with_arguments
    description: With arguments.
    arguments: [{name: arg1, required: true}, {name: arg2, required: true}]
    messages: ["First {{args.arg1}}, then {{args.arg2}}."]
  - name: test_prompt_with_embedded_resource
    description: With a resource.
    arguments: [{name: resourceUri, required: true}]
    messages: [{content: {type: resource, resource: {uri: "{{args.resourceUri}}", mimeType: text/plain, text: Inside.}}}, Read it.]
  - {name: test_prompt_with_image, description: With an image., messages: [{content: *pixel}, Look at it.]}
  - {name: test_input_required_result_prompt, description: Asks first.}
completions:
  - {prompt: test_prompt_with_arguments, argument: arg1, values: [paris, park]}
