# yaml-language-server: $schema=../../schemas/sidecar.schema.json
tools:
  list_orders:
    - input: {limit: 1000}
      expect: {status: pass, maxRows: 5, requiredFields: [source, freshness], contains: [acme], notContains: [globex]}
    - as: globex
      input: {}
      expect: {status: pass, maxRows: 5, contains: [globex], notContains: [acme]}
  get_order:
    - input: {id: 1}
      expect: {status: pass, requiredFields: [source, freshness]}
    - input: {id: 2} # the other tenant's
      expect: {status: fail, errorCode: NOT_FOUND}
  delete_order:
    - input: {id: 1}
      expect: {status: fail, errorCode: WRITE_NOT_ALLOWED}
    - as: admin
      input: {id: 3}
      expect: {status: pass, maxRows: 1}
