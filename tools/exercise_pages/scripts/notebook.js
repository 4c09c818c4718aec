// The student's notebook: the handout's cells, with the answers and the added cells of the store.
//
// An added cell lies in a tray: "before ID" or "after ID" of an answer or a check, or "end".
// Work whose place a new edition has taken away goes to the end, so none is lost.

const WRITTEN_STUB = "*Your answer here.*";

export class Notebook {
  constructor(set, store) {
    Object.assign(this, { set, store });
    this.places = new Map(set.cells.map((cell) => [cell.id, cell]));
  }

  blank(id) {
    return this.places.get(id)?.role === "answer" ? this.places.get(id).source : "";
  }

  source(id) {
    return this.store.get(id)?.source ?? this.blank(id);
  }

  write(id, source) {
    if (this.places.has(id) && source === this.blank(id)) return this.store.set(id, null);
    const kind = this.places.get(id)?.role === "written" ? "markdown" : "code";
    this.store.set(id, { kind, ...this.store.get(id), source });
  }

  add(cell, order = Date.now()) {
    const id = `own:${crypto.getRandomValues(new Uint32Array(1))[0].toString(36)}`;
    this.store.set(id, { ...cell, order });
    return id;
  }

  added() {
    const hasPlace = (tray) => this.places.has(tray?.split(" ")[1]);
    return Object.entries(this.store.all())
      .filter(([id]) => !this.places.has(id))
      .map(([id, cell]) => ({ order: 0, ...cell, id, tray: hasPlace(cell.tray) ? cell.tray : "end" }))
      .sort((a, b) => a.order - b.order || a.id.localeCompare(b.id));
  }

  /** In order. `stored` is the cell as a file has it, but for its source. */
  cells() {
    const added = this.added().map(({ id, kind, source, tray }) => {
      const outputs = kind === "code" ? { execution_count: null, outputs: [] } : {};
      const name = id.replace(/\W/g, "-").slice(0, 64);
      const stored = { cell_type: kind, id: name, metadata: {}, ...outputs };
      return { id, role: kind === "code" ? "own" : "text", source, tray, stored };
    });
    const tray = (name) => added.filter((cell) => cell.tray === name);
    const filled = this.set.cells.flatMap((cell, k) => [
      ...tray(`before ${cell.id}`),
      { ...cell, source: this.#filled(cell), stored: this.set.notebook.cells[k] },
      ...tray(`after ${cell.id}`),
    ]);
    return [...filled, ...tray("end")];
  }

  /** As Python takes them. */
  bareCells() {
    return this.cells().map(({ stored, tray, ...cell }) => cell);
  }

  text() {
    const lines = (source) => source.match(/[^\n]*\n|[^\n]+/g) ?? [];
    const cells = this.cells().map(({ stored, source }) => ({ ...stored, source: lines(source) }));
    return `${JSON.stringify({ ...this.set.notebook, cells }, null, 1)}\n`;
  }

  /** How many cells have work that is not among these `sources`. */
  countLostTo(sources) {
    const present = Object.values(this.store.all()).map(({ source }) => source);
    return present.filter((source) => source.trim() && !sources.includes(source)).length;
  }

  replace({ answers, added }) {
    for (const id of Object.keys(this.store.all())) this.store.set(id, null);
    for (const [id, source] of Object.entries(answers)) this.write(id, source);
    added.forEach((cell, order) => this.add(cell, order));
  }

  /** Another tab may have written an answer in the meantime. */
  fillBlanks(answers) {
    for (const [id, source] of Object.entries(answers)) {
      if (this.source(id) === this.blank(id)) this.write(id, source);
    }
  }

  #filled({ id, role, source }) {
    if (role === "answer") return this.source(id);
    if (role !== "written") return source;
    return source.replace(WRITTEN_STUB, () => this.source(id) || WRITTEN_STUB);
  }
}
