// Makes the calls given as JSON with the official MCP client, and prints the tools and each result.
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");

async function main() {
  const client = new Client({ name: "rig", version: "1" });
  await client.connect(new StdioClientTransport({ command: "harness", args: ["mcp"] }));
  const { tools } = await client.listTools();
  const results = [];
  for (const [name, args] of JSON.parse(process.argv[2])) {
    const call = client.callTool({ name, arguments: args });
    results.push(await call.catch((error) => ({ code: error.code })));
  }
  await client.close();
  console.log(JSON.stringify({ tools, results }));
}

main();
