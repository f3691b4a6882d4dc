// Uses the shop mock through a TypeScript SDK client, and prints what it got.
// Its arguments are the SDK's major version, then a URL or a command.
const [major, target, ...args] = process.argv.slice(2);
const info = { name: "client", version: "1" };
const capabilities = { elicitation: {} };
const accept = async () => ({ action: /** @type {const} */ ("accept"), content: {} });

async function connectOld() {
  const { Client } = await import("@modelcontextprotocol/sdk/client/index.js");
  const { ElicitRequestSchema } = await import("@modelcontextprotocol/sdk/types.js");
  const { StdioClientTransport } = await import("@modelcontextprotocol/sdk/client/stdio.js");
  const { SSEClientTransport } = await import("@modelcontextprotocol/sdk/client/sse.js");
  const { StreamableHTTPClientTransport } = await import("@modelcontextprotocol/sdk/client/streamableHttp.js");
  const client = new Client(info, { capabilities });
  client.setRequestHandler(ElicitRequestSchema, accept);
  const Web = target.endsWith("/sse") ? SSEClientTransport : StreamableHTTPClientTransport;
  await client.connect(target.startsWith("http") ? new Web(new URL(target)) : new StdioClientTransport({ command: target, args }));
  return client;
}

async function connectNew() {
  const { Client, StreamableHTTPClientTransport } = await import("@modelcontextprotocol/client");
  const { StdioClientTransport } = await import("@modelcontextprotocol/client/stdio");
  const client = new Client(info, { capabilities, versionNegotiation: { mode: "auto" } });
  client.setRequestHandler("elicitation/create", accept);
  await client.connect(target.startsWith("http") ? new StreamableHTTPClientTransport(new URL(target)) : new StdioClientTransport({ command: target, args }));
  console.error(client.getNegotiatedProtocolVersion());
  return client;
}

const client = await (major === "1" ? connectOld() : connectNew());
console.log((await client.listTools()).tools.map((tool) => tool.name).join(" "));
console.log(JSON.stringify((await client.callTool({ name: "find_product", arguments: { name: "tea" } })).structuredContent));
console.log(JSON.stringify((await client.callTool({ name: "order", arguments: { name: "tea", quantity: 1 } })).content));
console.log(JSON.stringify((await client.readResource({ uri: "shop://products/tea" })).contents));
console.log(JSON.stringify((await client.getPrompt({ name: "gift", arguments: { person: "me" } })).messages));
await client.close();
