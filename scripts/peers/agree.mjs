// Usage: agree.mjs LISTING SUITE. Checks with Ajv that each tool has cases, and that each input is as valid as its case says.
import { readFileSync } from "node:fs";
import { Ajv } from "ajv";
import { Ajv2020 } from "ajv/dist/2020.js";

const [listing, suite] = process.argv.slice(2).map((path) => JSON.parse(readFileSync(path, "utf8")));
let agreed = 0;
for (const tool of listing.tools) {
  const Validator = tool.inputSchema.$schema?.includes("draft-07") ? Ajv : Ajv2020;
  const validate = new Validator({ strict: false, validateFormats: false }).compile(tool.inputSchema);
  /** @type {{id: string, operation: {tool?: string, input: unknown}, assertions: {expected?: boolean}[]}[]} */
  const all = suite.cases;
  const cases = all.filter((one) => one.operation.tool === tool.name);
  if (!cases.some((one) => one.id.endsWith("-success"))) throw new Error(`${tool.name} has no call`);
  for (const one of cases) {
    if (validate(one.operation.input) === one.assertions[0]?.expected) throw new Error(`Ajv disagrees with ${one.id}`);
    agreed++;
  }
}
console.log(`${listing.tools.length} tools, ${agreed} cases`);
