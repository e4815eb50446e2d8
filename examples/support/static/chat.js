// The chat. All that it shows comes from the session's stream, which starts from the beginning after a reload.
import { retrying } from "./agentsite.js";
import { byId, element } from "./dom.js";

// Tools that this page runs. Agentsite keeps a call to one waiting until the page gives its result.
const CLIENT_TOOLS = [{ name: "pick_order", description: "Show the customer their orders, and return the one that they pick." }];
const TOOL_NAMES = { list_orders: "Looking up your orders", pick_order: "Choosing an order", refund_order: "Refund" };
const OUTCOMES = { waiting: "waiting for our staff", succeeded: "done", denied: "declined", failed: "failed", cancelled: "stopped" };

export function startChat(agentsite, { orders, onRefund }) {
  const entries = new Map(); // The log's elements, by the id of their message, turn, call or run.
  const unended = new Set(); // The ids of runs.
  let session, following, idempotencyKey;

  function show(id, className, ...children) {
    const entry = element("div", className, ...children);
    if (entries.has(id)) entries.get(id).replaceWith(entry);
    else byId("log").append(entry);
    entries.set(id, entry);
  }

  function onFrame({ type, run, data }) {
    if (type === "text.delta") {
      const before = [...(entries.get(data.turn)?.textContent ?? "")].slice(0, data.offset); // It counts code points.
      show(data.turn, "assistant", before.join("") + data.text);
    } else if (type === "message.created" && data.role !== "tool") {
      show(data.role === "user" ? data.id : data.turn, data.role, data.text);
    } else if (type.startsWith("tool.")) {
      showCall(data);
    } else if (type === "run.queued") {
      unended.add(run);
    } else if (type === "run.ended") {
      unended.delete(run);
      if (data.status === "failed") show(run, "note", "Sorry, that went wrong on our side. Please try again.");
      if (data.status === "completed") showThumbs(run);
    }
    showButtons();
  }

  function showCall({ id, name, status, waiting_for }) {
    if (status === "waiting" && waiting_for === "client") return showPicker(id);
    show(id, `note ${status}`, `${TOOL_NAMES[name] ?? "Working"}: ${OUTCOMES[status] ?? "under way"}`);
    if (name === "refund_order" && status === "succeeded") onRefund();
  }

  function showPicker(call) {
    const choice = (label, decision) => {
      const button = element("button", "", label);
      button.onclick = action(() => agentsite.post(`tool-calls/${call}/decide/`, decision));
      return button;
    };
    const labels = orders().map(({ number, item }) => `Order ${number}: ${item}`);
    const choices = labels.map((text) => choice(text, { decision: "answer", text }));
    show(call, "picker", "Which order is it about?", ...choices, choice("None of these", { decision: "deny" }));
  }

  function showThumbs(run) {
    const thumbs = [[1, "👍", "Good answer"], [-1, "👎", "Bad answer"]].map(([score, sign, ariaLabel]) => {
      const onclick = action(() => agentsite.post(`runs/${run}/feedback/`, { score }).then(mark));
      return Object.assign(element("button", "", sign), { value: score, ariaLabel, ariaPressed: false, onclick });
    });
    const mark = (given) => thumbs.forEach((thumb) => (thumb.ariaPressed = Number(thumb.value) === given?.score));
    show(run, "thumbs", ...thumbs);
    agentsite.get(`runs/${run}/feedback/`).then(({ results: [given] }) => given && mark(given), showProblem);
  }

  function showButtons() {
    byId("stop").hidden = !unended.size;
    byId("send").disabled = unended.size > 0;
  }

  function showProblem(error) {
    if (error?.name === "AbortError") return;
    byId("problem").textContent = error ? (error.status ? error.message : "Support cannot be reached just now.") : "";
  }

  // Wraps a handler so that it shows its error. A double click counts once: its second half may land on a new button.
  let working = false;
  const action = (work) => async (event) => {
    event.preventDefault();
    if (working || event.detail > 1) return;
    working = true;
    await work().then(() => showProblem(null), showProblem);
    working = false;
  };

  function open({ id }) {
    following?.abort();
    [session, following] = [id, new AbortController()];
    entries.clear();
    unended.clear();
    byId("log").replaceChildren();
    showButtons();
    agentsite.follow(id, { onFrame, onOpen: () => showProblem(null), onError: showProblem, signal: following.signal }).catch(showProblem);
  }

  byId("message").oninput = () => (idempotencyKey = undefined);
  byId("composer").onsubmit = action(async () => {
    const input = byId("message").value;
    if (!input.trim()) return;
    idempotencyKey ??= crypto.randomUUID(); // If the reply is lost, sending the same text again starts nothing more.
    if (!session) open(await agentsite.post("sessions/"));
    await agentsite.post(`sessions/${session}/runs/`, { input, client_tools: CLIENT_TOOLS }, { "Idempotency-Key": idempotencyKey });
    if (byId("message").value === input) byId("composer").reset();
    idempotencyKey = undefined;
  });
  byId("stop").onclick = action(() => agentsite.post(`sessions/${session}/cancel/`));
  byId("new-chat").onclick = action(async () => open(await agentsite.post("sessions/")));

  // The token lists only this customer's sessions, the newest first.
  retrying(() => agentsite.get("sessions/?limit=1"), showProblem).then(({ results: [latest] }) => {
    showProblem(null);
    if (latest) open(latest);
    showButtons();
  }, showProblem);
}
