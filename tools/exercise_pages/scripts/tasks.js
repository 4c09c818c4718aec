// Under each answer: its buttons, and the panel that Python has made for it.
import { button, element, showPanel } from "./dom.js";

export class Task {
  #views = [];
  #hints = 0;

  /** `actions` has `check(name)`, `reset(name)`, `addScratch(tray)` and `runButton`. */
  constructor({ id, task: name }, actions) {
    this.name = name;
    this.holder = document.querySelector(`[data-cell="${CSS.escape(id)}"]`);
    this.check = actions.runButton(name, "Check", () => actions.check(name));
    this.check.classList.add("lc-main");
    this.hint = Object.assign(button("", () => this.#unfold()), { hidden: true });
    this.note = element("p", { className: "lc-label", hidden: true }, "From before your last change");
    this.panel = element("div", { className: "lc-verdict", role: "status" });
    const reset = button("Reset", () => actions.reset(name), "lc-quiet");
    reset.title = "Back to the blank. Undo in the editor brings your answer back.";
    const scratch = button("Scratch", () => actions.addScratch(`after ${id}`), "lc-quiet");
    scratch.ariaLabel = scratch.title = "Scratch cell, for trying things out";
    const buttons = element("div", { className: "lc-buttons" }, this.check, this.hint, scratch, reset);
    this.holder.append(buttons, this.note, this.panel);
  }

  show({ views, due }) {
    this.#views = views[this.name] ?? [];
    this.markOld(due.includes(this.name));
    this.#draw();
  }

  /** Brings the verdict out from under the bar, unless the reader has gone on elsewhere. */
  reveal() {
    const { top } = this.check.getBoundingClientRect();
    if (top > 0 && top < innerHeight) this.holder.scrollIntoView({ block: "nearest" });
  }

  markOld(isOld) {
    this.note.hidden = !isOld || !this.#views.length;
    this.panel.classList.toggle("lc-old", isOld);
  }

  #unfold() {
    this.#hints++;
    this.#draw();
    this.reveal();
    if (this.hint.hidden) this.check.focus();
  }

  #draw() {
    const view = this.#views[this.#hints] ?? this.#views.at(-1);
    showPanel(this.panel, view?.html ?? "");
    Object.assign(this.hint, { textContent: view?.button ?? "", hidden: !view?.button });
  }
}
