// The editors in the page, kept in step with the notebook, and what is printed under each cell.
import { button, element } from "./dom.js";
import { makeEditor } from "./editor.js";

const holderOf = (id) => document.querySelector(`[data-cell="${CSS.escape(id)}"]`);

export class Cells {
  #editors = new Map();
  #trays = new Map();

  /** `actions` has `check(task)`, `run(id)`, `edited(task)` and `runButton(id, words, act)`. */
  constructor(notebook, actions) {
    Object.assign(this, { notebook, actions });
  }

  start() {
    for (const { id, role, task } of this.notebook.set.cells) {
      if (role !== "answer" && role !== "written") continue;
      const editor = this.#edit(id, `Your answer to ${task}`, role === "answer", () =>
        task ? this.actions.check(task) : this.actions.run(id),
      );
      holderOf(id).replaceChildren(editor.dom);
    }
    for (const holder of document.querySelectorAll(".lc-runs")) {
      const { cell } = holder.dataset;
      const run = this.actions.runButton(cell, "Run", () => this.actions.run(cell));
      holder.append(element("div", { className: "lc-buttons" }, run));
    }
    this.refresh();
  }

  /** Shows what the store now has. */
  refresh() {
    const added = this.notebook.added();
    for (const id of this.#editors.keys()) {
      if (this.notebook.places.has(id) || added.some((cell) => cell.id === id)) continue;
      this.#editors.delete(id);
      holderOf(id).remove();
    }
    for (const cell of added) if (!this.#editors.has(cell.id)) this.#showAdded(cell);
    for (const [id, editor] of this.#editors) editor.show(this.notebook.source(id));
  }

  addScratch(tray) {
    const id = this.notebook.add({ kind: "code", source: "", tray });
    this.refresh();
    this.#editors.get(id).focus();
  }

  reset(task) {
    for (const cell of this.notebook.set.cells.filter((cell) => cell.task === task)) {
      this.#editors.get(cell.id)?.type(this.notebook.blank(cell.id));
      this.#editors.get(cell.id)?.focus();
    }
  }

  clear(id) {
    holderOf(id)?.querySelector(".lc-output")?.remove();
  }

  print(id, text, isError = false) {
    const holder = holderOf(id);
    if (!holder) return;
    let output = holder.querySelector(".lc-output");
    if (!output) {
      output = element("pre", { className: "lc-output", tabIndex: 0, role: "log" });
      output.ariaLabel = "Output";
      holder.insertBefore(output, holder.querySelector(":scope > .lc-buttons"));
    }
    output.append(isError ? element("span", { className: "lc-error" }, text) : text);
    if (isError) output.scrollTop = output.scrollHeight;
  }

  #edit(id, label, isCode, onrun) {
    const onedit = (source) => {
      this.notebook.write(id, source);
      holderOf(id).querySelector(".lc-output")?.classList.add("lc-old");
      this.actions.edited(this.notebook.places.get(id)?.task);
    };
    const editor = makeEditor({ source: this.notebook.source(id), label, isCode, onedit, onrun });
    this.#editors.set(id, editor);
    return editor;
  }

  #showAdded({ id, kind, tray }) {
    const isCode = kind === "code";
    const name = id.startsWith("own:") ? "" : `Your answer to ${id.split(":")[1]}, a former task`;
    const label = name || { code: "Scratch cell", markdown: "Your note" }[kind] || "Kept, and not run";
    const run = () => isCode && this.actions.run(id);
    const holder = element("div", { className: "lc-cell lc-added" });
    const remove = () => {
      if (this.notebook.source(id).trim() && !confirm("Delete this cell, with what is in it?")) return;
      holder.parentElement.focus();
      this.notebook.store.set(id, null);
      this.refresh();
      this.actions.edited();
    };
    const buttons = isCode ? [this.actions.runButton(id, "Run", run)] : [];
    holder.dataset.cell = id;
    holder.append(
      element("div", { className: "lc-label" }, label),
      this.#edit(id, label, isCode, run).dom,
      element("div", { className: "lc-buttons" }, ...buttons, button("Delete", remove, "lc-quiet")),
    );
    this.#tray(tray).append(holder);
  }

  #tray(name) {
    if (!this.#trays.has(name)) {
      const [side, id] = name.split(" ");
      this.#trays.set(name, element("div", { className: "lc-tray", tabIndex: -1 }));
      if (id) holderOf(id)[side](this.#trays.get(name));
      else document.querySelector("article > section").append(this.#trays.get(name));
    }
    return this.#trays.get(name);
  }
}
