# yaml-language-server: $schema=../../schemas/mock.schema.json
# The design of a server that is yet to be written.
tools:
  - name: create_note
    description: Store a note, and return its id.
    inputSchema:
      type: object
      required: [title]
      properties: {title: {type: string, minLength: 1, maxLength: 80}, pinned: {type: boolean}}
  - name: get_note
    description: Return the note with an id.
    annotations: {readOnlyHint: true}
    inputSchema: {type: object, required: [id], properties: {id: {type: string}}}
responses:
  - {tool: create_note, result: {id: n-17}}
  - {tool: get_note, args: {id: n-17}, result: {id: n-17, title: Milk, pinned: false}}
  - {tool: get_note, isError: true, result: There is no such note.}
