// Drives one HttpAgent. Each line of input is a command, and each line of output an event or the end of a run.
import { createInterface } from "node:readline";
import { HttpAgent } from "@ag-ui/client";

let current;
let warnings = [];
console.warn = (...parts) => warnings.push(parts.join(" "));
console.error = () => {};

async function run(agent, { add, messages, state, parameters }) {
  // A test that failed may have left its run open.
  const write = (value) => agent === current && process.stdout.write(`${JSON.stringify(value)}\n`);
  if (messages) agent.setMessages(messages);
  if (state) agent.setState(state);
  agent.addMessages(add);
  warnings = [];
  let error = null;
  try {
    await agent.runAgent(parameters, { onEvent: ({ event }) => void write({ event }) });
  } catch (thrown) {
    error = { message: thrown.message, status: thrown.status };
  }
  write({ end: { error, warnings, messages: agent.messages, state: agent.state } });
}

for await (const line of createInterface({ input: process.stdin })) {
  const command = JSON.parse(line);
  if (command.create) current = new HttpAgent(command.create);
  else if (command.abort) current.abortRun();
  else run(current, command.run);
}
process.exit();
