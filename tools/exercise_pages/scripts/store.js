// What the browser keeps. Each entry has a key of its own, so a tab writes only what was changed
// in it, and hears of what another tab writes.

export class Store {
  /** Called when another tab has changed something. */
  onchange = () => {};
  /** Called when `isSafe` may have changed. */
  onsafety = () => {};
  #values = new Map();
  #unwritten = new Set();
  #isRefused = false;

  constructor(prefix) {
    this.prefix = prefix;
    this.#read();
    // A tab that was asleep has missed the events.
    for (const type of ["storage", "pageshow", "focus"]) addEventListener(type, () => this.#read());
  }

  get isSafe() {
    return !this.#isRefused && !this.hasUnwritten;
  }

  get hasUnwritten() {
    return this.#unwritten.size > 0;
  }

  get(key) {
    return JSON.parse(this.#values.get(key) ?? "null");
  }

  all() {
    return Object.fromEntries([...this.#values.keys()].map((key) => [key, this.get(key)]));
  }

  /** Null deletes. What cannot be written is tried again at each later change. */
  set(key, value) {
    if (value === null) this.#values.delete(key);
    else this.#values.set(key, JSON.stringify(value));
    for (const due of this.#unwritten.add(key)) {
      try {
        if (this.#values.has(due)) localStorage.setItem(this.prefix + due, this.#values.get(due));
        else localStorage.removeItem(this.prefix + due);
        this.#unwritten.delete(due);
      } catch {
        continue; // `isSafe` tells.
      }
    }
    this.onsafety();
  }

  #read() {
    const stored = new Map();
    try {
      for (const key of Object.keys(localStorage)) {
        if (key.startsWith(this.prefix)) stored.set(key.slice(this.prefix.length), localStorage[key]);
      }
    } catch {
      this.#isRefused = true;
    }
    const changed = [...new Set([...stored.keys(), ...this.#values.keys()])].filter(
      (key) => !this.#unwritten.has(key) && stored.get(key) !== this.#values.get(key),
    );
    for (const key of changed) {
      if (stored.has(key)) this.#values.set(key, stored.get(key));
      else this.#values.delete(key);
    }
    if (changed.length) this.onchange();
  }
}
