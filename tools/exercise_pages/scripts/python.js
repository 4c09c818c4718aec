// The page's side of the worker: loading, one request at a time, and stopping.

// From file:// a worker can be made only of a data: address. That also keeps the student's code
// away from the page and from its storage.
const BOOT = `onmessage = ({ data }) =>
  import("data:text/javascript;base64," + data.files["worker.js"])
    .then((worker) => worker.start(data))
    .catch((error) => postMessage({ failure: String(error) }));`;

/** Why a request has no reply: the student has stopped it, or else Python has failed. */
export class Ended extends Error {
  constructor(failure, wasRunning) {
    super(failure);
    Object.assign(this, { failure, wasRunning });
  }
}

export class Python {
  /** "loading", "starting", "ready" or "broken"; `onstate` hears of each change. */
  state = "loading";
  loaded = 0;
  onstate = () => {};
  #files = {};
  #queue = [];
  #running = null;
  #worker;

  constructor(set) {
    this.set = set;
  }

  async load() {
    const total = this.set.payload.reduce((sum, { size }) => sum + size, 0);
    window.receivePython = (name, base64) => (this.#files[name] = base64);
    const fetched = ({ url, size }) =>
      new Promise((resolve, reject) => {
        const script = Object.assign(document.createElement("script"), { src: url });
        script.onerror = () => reject(new Error(`${url.split(/[/?]/).at(-2)} could not be loaded`));
        script.onload = () => {
          this.loaded += size / total;
          resolve(this.onstate());
        };
        document.head.append(script);
      });
    await Promise.all(this.set.payload.map(fetched)).then(
      () => this.#start(),
      (error) => this.#break(error.message),
    );
  }

  /** `details` gives the arguments when the request's turn has come, so that they are fresh. */
  ask(method, details, onevent = () => {}) {
    return new Promise((resolve, reject) => {
      if (this.state === "broken") return reject(new Ended(this.failure, false));
      this.#queue.push({ method, details, onevent, resolve, reject });
      queueMicrotask(() => this.#next());
    });
  }

  /** A page from file:// shares no memory with a worker, so it cannot interrupt one. */
  stop(failure = "") {
    if (!this.#running) return;
    this.#worker.terminate();
    this.#running.reject(new Ended(failure, true));
    this.#running = null;
    this.#start();
  }

  #start() {
    const worker = new Worker(`data:text/javascript,${encodeURIComponent(BOOT)}`, { type: "module" });
    this.#worker = worker;
    worker.onmessage = ({ data }) => worker === this.#worker && this.#receive(data);
    worker.onerror = (error) => this.#receive({ failure: error.message || "no worker could start" });
    worker.postMessage({ files: this.#files, cells: this.set.cells });
    this.#become("starting");
  }

  #receive({ ready, event, reply, failure }) {
    if (failure) return this.#running ? this.stop(failure) : this.#break(failure);
    if (event) return this.#running?.onevent(event);
    if (ready) this.#become("ready");
    this.#running?.resolve(reply);
    this.#running = null;
    setTimeout(() => this.#next());
  }

  #next() {
    if (this.state !== "ready" || this.#running || !this.#queue.length) return;
    this.#running = this.#queue.shift();
    this.#worker.postMessage([this.#running.method, this.#running.details()]);
  }

  #break(failure) {
    this.failure = failure;
    this.#become("broken");
    for (const request of this.#queue.splice(0)) request.reject(new Ended(failure, false));
  }

  #become(state) {
    this.state = state;
    this.onstate();
  }
}
