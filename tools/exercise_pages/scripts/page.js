// Puts a page of exercises together from its parts.
import { Bar } from "./bar.js";
import { Cells } from "./cells.js";
import { button, showPanel } from "./dom.js";
import { startDrill } from "./drills.js";
import * as files from "./files.js";
import { Notebook } from "./notebook.js";
import { Python } from "./python.js";
import { Runner } from "./runner.js";
import { Store } from "./store.js";
import { Task } from "./tasks.js";

/** The pause in typing after which Python is asked which verdicts still hold. */
const PAUSE = 250;

const set = JSON.parse(document.getElementById("lc-set").textContent);
const python = new Python(set);
python.load();

const work = new Store(`lincls/${set.name}/work/`);
const memory = new Store(`lincls/${set.name}/memory/`);
const notebook = new Notebook(set, work);
const runButtons = new Map();
let [pause, isSaved] = [null, true];

const actions = {
  run: (id) => runner.run(id),
  stop: () => runner.stop(),
  reset: (name) => cells.reset(name),
  addScratch: (tray) => cells.addScratch(tray),

  async check(name) {
    await runner.check(name);
    tasks.find((task) => task.name === name).reveal();
  },

  async checkAll() {
    bar.dom.ariaBusy = "true";
    await runner.checkAll();
    bar.dom.ariaBusy = null;
  },

  edited(name) {
    tasks.find((task) => task.name === name)?.markOld(true); // Python may be busy for long.
    isSaved = false;
    reviewSoon();
  },

  save() {
    files.save(notebook);
    isSaved = true;
  },

  async load(file) {
    bar.tell(`Reading ${file.name}…`);
    const { text, isLoaded } = await files.load(file, notebook, python);
    bar.tell(text, isLoaded ? " Press “Check all” to see the points." : "");
    if (!isLoaded) return;
    for (const { id } of set.cells) cells.clear(id);
    cells.refresh();
    runner.review();
  },

  /** While its job runs, it is the button that stops it. */
  runButton(key, words, act) {
    const made = button(words, () => (runner.jobs.get(key) === "stoppable" ? runner.stop() : act()));
    runButtons.set(key, { made, words });
    return made;
  },
};

const bar = new Bar(actions);
const cells = new Cells(notebook, actions);
const runner = new Runner(python, notebook, memory, {
  clear: (id) => cells.clear(id),
  print: (...what) => cells.print(...what),
  complain: (text) => bar.tell(text),
});
const checks = set.cells.filter(({ role, task }) => role === "check" && task);
const tasks = checks.map((cell) => new Task(cell, actions));

function reviewSoon() {
  clearTimeout(pause);
  pause = setTimeout(() => runner.review(), PAUSE);
}

function showState() {
  bar.showState(python, runner.jobs);
  for (const [key, { made, words }] of runButtons) {
    const canStop = runner.jobs.get(key) === "stoppable";
    made.textContent = canStop ? "Stop" : words;
    made.classList.toggle("lc-stop", canStop);
    made.classList.toggle("lc-busy", runner.jobs.has(key));
  }
}

python.onstate = runner.onjobs = showState;
runner.onreview = (review) => {
  for (const task of tasks) task.show(review);
  for (const holder of document.querySelectorAll(".lc-progress")) {
    showPanel(holder, review.progress.html);
  }
  bar.showProgress(review.progress);
  if (!review.due.length) bar.dropAdvice();
  showState();
};
work.onsafety = () => bar.showSafety(work.isSafe);
work.onchange = () => (cells.refresh(), reviewSoon());
memory.onchange = reviewSoon;
addEventListener("beforeunload", (event) => work.hasUnwritten && !isSaved && event.preventDefault());

cells.start();
work.onsafety();
showState();
runner.review();
for (const holder of document.querySelectorAll(".lc-drill")) startDrill(holder, python);
