// Saves the work as the student notebook, and loads one back.
import { button, element } from "./dom.js";

const LARGEST = 100e6;

export function save(notebook) {
  saveNotebook(`${notebook.set.name}.ipynb`, notebook.text()); // From downloads.js.
}

/** Gives what to tell the student, and whether the work is now the file's. */
export async function load(file, notebook, python) {
  const refused = (why) => ({ text: `${file.name} was not loaded: ${why}. Your work is as it was.` });
  if (file.size > LARGEST) return refused("it is over 100 MB");
  let found;
  try {
    const content = await base64Of(file);
    found = await python.ask("load", () => ({ content }));
  } catch {
    return refused("it could not be read");
  }
  if (found.refusal) return refused(found.refusal);
  const sources = [...Object.values(found.answers), ...found.added.map((cell) => cell.source)];
  const lost = notebook.countLostTo(sources);
  if (lost && !(await agreesToLose(lost, file.name, notebook))) return { text: "" };
  notebook.replace(found);
  const edition = " It is from another edition of this set, so read the tasks again.";
  return { isLoaded: true, text: `Loaded ${file.name}.${found.is_another_edition ? edition : ""}` };
}

function base64Of(file) {
  return new Promise((resolve, onerror) => {
    const onload = ({ target }) => resolve(target.result.split(",")[1] ?? "");
    Object.assign(new FileReader(), { onload, onerror }).readAsDataURL(file);
  });
}

function agreesToLose(count, name, notebook) {
  const cells = count > 1 ? `${count} cells` : "One cell";
  const dialog = element("dialog", { className: "lc-dialog", ariaLabel: "Replace your work?" });
  const saveFirst = () => (save(notebook), dialog.close("yes"));
  dialog.append(
    element("p", {}, `${cells} of your work in this page would be replaced by what is in ${name}.`),
    element(
      "div",
      { className: "lc-buttons" },
      button("Save mine, then load", saveFirst, "lc-main"),
      button("Replace mine", () => dialog.close("yes")),
      button("Cancel", () => dialog.close()),
    ),
  );
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => (dialog.remove(), resolve(dialog.returnValue === "yes"));
  });
}
