// A problem for pen and paper, with a box for each answer. Python makes it, and marks it.
import { button, element, showPanel } from "./dom.js";

export function startDrill(holder, python) {
  const { cell } = holder.dataset;
  const [statement, verdict, working] = [{}, { role: "status" }, { role: "status" }].map((role) =>
    element("div", role),
  );
  const fields = element("div", { className: "lc-fields" });
  const newSeed = () => Math.floor(Math.random() * 2 ** 31);
  let seed = newSeed();

  async function ask() {
    const details = () => ({ cell, seed, typed: Object.fromEntries(new FormData(form)) });
    return python.ask("drill", details).catch(() => null); // The bar tells why.
  }

  async function pose() {
    fields.replaceChildren();
    for (const part of [verdict, working]) showPanel(part, "");
    const drill = await ask();
    if (!drill) return;
    showPanel(statement, drill.statement);
    fields.replaceChildren(...drill.names.map(field));
  }

  function field(name) {
    const sign = element("span", { ariaHidden: "true" });
    const input = element("input", { name, autocomplete: "off", spellcheck: false });
    input.oninput = () => [sign, verdict].forEach((part) => showPanel(part, ""));
    return element("label", {}, element("code", {}, name), input, sign);
  }

  async function mark(event) {
    event.preventDefault();
    const drill = await ask();
    if (!drill) return;
    showPanel(verdict, drill.verdict);
    for (const input of fields.querySelectorAll("input")) {
      showPanel(input.nextSibling, drill.signs[input.name] ?? "");
    }
  }

  const buttons = element(
    "div",
    { className: "lc-buttons" },
    element("button", { className: "lc-main" }, "Check"),
    button("Show the working", async () => showPanel(working, (await ask())?.working ?? "")),
    button("Another", () => ((seed = newSeed()), pose())),
  );
  const form = element("form", { onsubmit: mark }, statement, fields, buttons, verdict, working);
  statement.append(element("p", { className: "lc-label" }, "A problem appears once Python is ready."));
  holder.append(form);
  pose();
}
