// Has Python run cells and check tasks, and remembers what it reports. It judges nothing itself.
import { Ended } from "./python.js";

/** For so long a press on a busy button is taken for a double click, and not for "Stop". */
const MOMENT = 400;

export class Runner {
  /** By a task's name or a cell's id: "waiting", "running", or "stoppable". */
  jobs = new Map();
  onjobs = () => {};
  onreview = () => {};
  #review = null;
  #markStopped = () => {};
  #stops = 0;

  /** `output` has `clear(id)`, `print(id, text, isError)` and `complain(text)`. */
  constructor(python, notebook, memory, output) {
    Object.assign(this, { python, notebook, memory, output });
    // An endless loop that was left by a reload must not be entered again unasked.
    addEventListener("pagehide", () => this.#markStopped());
  }

  check(name) {
    return this.#job(name, "check", { name });
  }

  run(cell) {
    return this.#job(cell, "run", { cell });
  }

  async checkAll() {
    const stops = this.#stops;
    for (const name of (await this.review())?.due ?? []) {
      if (stops === this.#stops) await this.check(name);
    }
  }

  stop() {
    if (![...this.jobs.values()].some((state) => state !== "waiting")) return;
    this.#stops++;
    this.python.stop();
  }

  /** Requests that have not had their turn yet are one. */
  review() {
    const details = () => ((this.#review = null), { work: this.#work() });
    return (this.#review ??= this.python.ask("review", details).then(
      (review) => (this.onreview(review), review),
      (error) => this.#complain(error),
    ));
  }

  async #job(key, method, details) {
    if (this.jobs.has(key)) return;
    const become = (state) => (this.jobs.set(key, state), this.onjobs());
    let timer;
    const begin = () => {
      become("running");
      timer = setTimeout(() => become("stoppable"), MOMENT);
      return { work: this.#work(), ...details };
    };
    become("waiting");
    try {
      await this.python.ask(method, begin, this.#follower());
    } catch (error) {
      if (error.wasRunning) this.#markStopped();
      this.#complain(error);
    }
    clearTimeout(timer);
    this.#markStopped = () => {};
    this.jobs.set(key, "waiting");
    const reviewed = this.review();
    if (this.python.state === "ready") await reviewed;
    this.jobs.delete(key);
    this.onjobs();
  }

  #follower() {
    let [cell, task] = [null, null];
    const markStopped = () => {
      if (task) this.#remember("verdicts", task.checking, task.verdict);
      if (!cell) return;
      this.#remember("facts", cell.running, { key: cell.key, stopped: true });
      this.output.print(cell.running, "Stopped. Other tasks are now checked without this cell.", true);
    };
    return (event) => {
      this.#markStopped = markStopped;
      if ("running" in event) cell = event.running && event;
      if (event.clear) this.output.clear(event.running);
      if (event.under) this.output.print(event.under, event.error ?? event.printed, "error" in event);
      if (event.ran) this.#remember("facts", event.ran, event.fact);
      if (event.checking) task = event;
      if (event.checked) this.#remember("verdicts", event.checked, event.verdict);
    };
  }

  #remember(kind, name, value) {
    this.memory.set(`${kind}/${name}`, { edition: this.notebook.set.edition, value });
  }

  #work() {
    const work = { cells: this.notebook.bareCells(), facts: {}, verdicts: {} };
    for (const [key, { edition, value }] of Object.entries(this.memory.all())) {
      const [kind, name] = key.split("/");
      if (edition === this.notebook.set.edition) work[kind][name] = value;
    }
    return work;
  }

  #complain(error) {
    if (!(error instanceof Ended)) throw error;
    if (!error.failure || !error.wasRunning) return;
    const cause = error.failure.trim().split("\n").at(-1).slice(0, 200);
    this.output.complain(`Python failed, and has been started again. Your work is safe. (${cause})`);
  }
}
