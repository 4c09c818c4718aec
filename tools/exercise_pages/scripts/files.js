// Saves the work as the student notebook, and loads one back.
import { button, element } from "./dom.js";

const LARGEST = 100e6;

export function save(notebook) {
  saveNotebook(`${notebook.set.name}.ipynb`, notebook.text()); // From downloads.js.
}

/** Gives what to tell the student, and whether the work has changed. */
export async function load(file, notebook, python) {
  const refused = (why) => ({ text: `${file.name} was not loaded: ${why}. Your work is as it was.` });
  if (file.size > LARGEST) return refused("it is over 100 MB");
  let found;
  try {
    const content = await base64Of(file);
    found = await python.ask("load", () => ({ content, cells: notebook.bareCells() }));
  } catch {
    return refused("it could not be read");
  }
  if (found.refusal) return refused(found.refusal);
  if (found.other_set) return borrow(found, file.name, notebook);
  const sources = [...Object.values(found.answers), ...found.added.map((cell) => cell.source)];
  const lost = notebook.countLostTo(sources);
  if (lost && !(await agreesToLose(lost, file.name, notebook))) return { text: "" };
  notebook.replace(found);
  const edition = " It is from another edition of this set, so read the tasks again.";
  return { isLoaded: true, text: `Loaded ${file.name}.${found.is_another_edition ? edition : ""}` };
}

async function borrow({ other_set: title, answers }, name, notebook) {
  const tasks = Object.keys(answers).map((id) => notebook.places.get(id).task);
  const list = new Intl.ListFormat("en-GB").format(tasks);
  const question =
    `${name} is another set, “${title}”. It has your ${list}, which you have not yet written ` +
    "here. Take that code, with the helpers that it calls? Nothing else in this page will change.";
  if (!(await agrees("Take your code?", question, { "Take my code": () => {} }))) return { text: "" };
  notebook.fillBlanks(answers);
  return { isLoaded: true, text: `Took ${list}. Read the tasks: they may ask for changes.` };
}

function base64Of(file) {
  return new Promise((resolve, onerror) => {
    const onload = ({ target }) => resolve(target.result.split(",")[1] ?? "");
    Object.assign(new FileReader(), { onload, onerror }).readAsDataURL(file);
  });
}

function agreesToLose(count, name, notebook) {
  const cells = count > 1 ? `${count} cells` : "One cell";
  const question = `${cells} of your work in this page would be replaced by what is in ${name}.`;
  const ways = { "Save mine, then load": () => save(notebook), "Replace mine": () => {} };
  return agrees("Replace your work?", question, ways);
}

/** `ways` has what to do first, by the words of each button that agrees. */
function agrees(ariaLabel, question, ways) {
  const dialog = element("dialog", { className: "lc-dialog", ariaLabel });
  const buttons = Object.entries(ways).map(([words, act], k) =>
    button(words, () => (act(), dialog.close("yes")), k ? "" : "lc-main"),
  );
  buttons.push(button("Cancel", () => dialog.close()));
  dialog.append(element("p", {}, question), element("div", { className: "lc-buttons" }, ...buttons));
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => (dialog.remove(), resolve(dialog.returnValue === "yes"));
  });
}
