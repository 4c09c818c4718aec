// CodeMirror, set up for Python. exercises.css has its colours.
import { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentLess, indentMore } from "@codemirror/commands";
import { python } from "@codemirror/lang-python";
import * as language from "@codemirror/language";
import { Annotation, Transaction } from "@codemirror/state";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";

const fromOutside = Annotation.define();
const COLOURS = language.HighlightStyle.define([
  { tag: [tags.keyword, tags.bool, tags.null], class: "lc-keyword" },
  { tag: [tags.string, tags.number], class: "lc-constant" },
  { tag: tags.comment, class: "lc-comment" },
]);
const CODE = [
  python(),
  lineNumbers(),
  closeBrackets(),
  language.indentUnit.of("    "),
  language.indentOnInput(),
  language.bracketMatching(),
  language.syntaxHighlighting(COLOURS),
  // After Esc, CodeMirror leaves the next Tab to the browser.
  keymap.of([...closeBracketsKeymap, { key: "Tab", run: indentMore, shift: indentLess }]),
];

export function makeEditor({ source, label, isCode, onedit, onrun }) {
  const run = () => (onrun(), true);
  const view = new EditorView({
    doc: source,
    extensions: [
      keymap.of(["Shift-Enter", "Mod-Enter"].map((key) => ({ key, run }))),
      isCode ? CODE : [],
      EditorView.lineWrapping,
      history(),
      keymap.of([...defaultKeymap, ...historyKeymap]),
      EditorView.scrollMargins.of(() => ({ top: 60, bottom: 70 })), // The two bars.
      EditorView.contentAttributes.of({
        "aria-label": label,
        autocapitalize: "off",
        autocorrect: "off",
        spellcheck: "false",
        tabindex: "0",
      }),
      EditorView.updateListener.of(({ docChanged, transactions, state }) => {
        const isOwn = !transactions.some((change) => change.annotation(fromOutside));
        if (docChanged && isOwn) onedit(state.doc.toString());
      }),
    ],
  });
  // Sphinx's shortcuts spare only form fields, and would take "/" from an editor.
  view.dom.addEventListener("keydown", (event) => event.stopPropagation());

  function replace(text, annotations) {
    const old = view.state.doc.toString();
    if (text === old) return;
    // Only what differs, so that the cursor stays where it is.
    let [from, ending] = [0, 0];
    const shorter = Math.min(old.length, text.length);
    while (from < shorter && old[from] === text[from]) from++;
    while (ending < shorter - from && old.at(-1 - ending) === text.at(-1 - ending)) ending++;
    const insert = text.slice(from, text.length - ending);
    view.dispatch({ changes: { from, to: old.length - ending, insert }, annotations });
  }

  return {
    dom: view.dom,
    focus: () => view.focus(),
    /** As if typed, and so it can be undone. */
    type: (text) => replace(text, [Transaction.userEvent.of("reset")]),
    show: (text) => replace(text, [fromOutside.of(true)]),
  };
}
