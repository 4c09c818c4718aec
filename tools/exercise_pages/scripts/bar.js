// The bar at the foot of the screen: Python's state, the points, and what acts on the whole set.
import { button, element } from "./dom.js";

const UNSAFE =
  "This browser is not keeping your work: its storage is full or turned off. " +
  "Press Save before you leave the page.";

export class Bar {
  /** `actions` has `checkAll()`, `stop()`, `save()` and `load(file)`. */
  constructor(actions) {
    const picker = element("input", { type: "file", accept: ".ipynb", hidden: true });
    picker.onchange = () => {
      if (picker.files.length) actions.load(picker.files[0]);
      picker.value = "";
    };
    this.status = element("span", { role: "status" });
    this.meter = element("progress", { ariaLabel: "Loading Python" });
    this.marks = element("span", { className: "lc-marks", ariaHidden: "true" });
    this.all = button("Check all", () => (this.canStop ? actions.stop() : actions.checkAll()));
    this.warning = element("p", { className: "lc-warning", role: "alert" });
    this.news = element("span", { role: "alert" });
    const dismiss = button("Close", () => this.tell(""), "lc-quiet");
    const row = element(
      "div",
      { className: "lc-row" },
      element("div", { className: "lc-state" }, this.status, this.meter, this.marks),
      this.all,
      Object.assign(button("Save", actions.save), { title: "Save as a notebook" }),
      Object.assign(button("Load", () => picker.click()), { title: "Load a notebook" }),
      picker,
    );
    const news = element("p", { className: "lc-news" }, this.news, dismiss);
    this.dom = element("div", { className: "lc-bar", role: "region", ariaLabel: "Your work" });
    this.dom.append(this.warning, news, row);
    document.querySelector("article").append(this.dom);
  }

  /** The `advice` is to check, and goes once nothing is left to check. */
  tell(text, advice = "") {
    this.news.replaceChildren(...[text, advice].filter(Boolean));
  }

  dropAdvice() {
    this.news.childNodes[1]?.remove();
  }

  showSafety(isSafe) {
    const text = isSafe ? "" : UNSAFE;
    if (this.warning.textContent !== text) this.warning.textContent = text;
  }

  showProgress({ points, doubt, states }) {
    this.points = doubt ? `${points} (${doubt})` : points;
    const marks = Object.entries(states).map(([title, state]) => {
      const mark = element("span", { title });
      mark.dataset.state = state;
      return mark;
    });
    this.marks.replaceChildren(...marks);
  }

  showState(python, jobs) {
    const isReady = python.state === "ready" && this.points !== undefined;
    this.canStop = [...jobs.values()].includes("stoppable");
    this.all.textContent = this.canStop ? "Stop" : "Check all";
    this.all.classList.toggle("lc-stop", this.canStop);
    const words = {
      loading: "Loading Python…",
      broken: "Python did not start",
      ready: this.canStop ? "Running…" : this.points,
    };
    const text = words[python.state] ?? "Starting Python…";
    if (this.status.textContent !== text) this.status.textContent = text;
    this.meter.hidden = isReady || python.state === "broken";
    this.marks.hidden = !isReady;
    if (python.state === "loading") this.meter.value = python.loaded;
    else this.meter.removeAttribute("value");
    this.dom.dataset.state = !isReady ? python.state.replace("ready", "starting") : jobs.size ? "busy" : "ready";
    if (python.state === "broken") {
      const advice = "Reload the page, or try a newer browser. You can still write and save.";
      this.tell(`Python did not start (${python.failure.slice(0, 200)}). ${advice}`);
    }
  }
}
