// On the search page, finds passages in PAGES (tools/sphinx_extensions/search.py writes it).
// On the page that a result leads to, marks the words in that passage.
{
  const FILLERS = new Set("a an and are by for how in is it of on or the to what why with".split(" "));
  const ENDING = /(?<=[a-z]{4})(?:ies|ing|ed|es|(?<!s)s|e|y)$|(?<=[а-я]{4})[аеиоуыьэюя]{1,2}$/;
  const WEIGHT = { subject: 10, introduction: 5, phrase: 3, wholeWord: 2, prose: 2 };
  const [CHARACTERS_BEFORE, CHARACTERS_SHOWN] = [70, 230];
  const FORMULA = /(`[^`]*`)/;

  /** In lower case and without accents. Each character keeps its place. */
  const fold = (text) => text.replace(/[^ -~]/g, (c) => c.normalize("NFD")[0]).toLowerCase();
  const words = (text) => fold(text).match(/[\p{L}\p{N}_]+(?:\.\d+)*/gu) ?? [];
  const element = (tag, properties) => Object.assign(document.createElement(tag), properties);

  /** A word matches with any ending, unless it is short or a number. */
  function termsOf(query) {
    const telling = words(query).filter((word) => !FILLERS.has(word));
    return (telling.length ? telling : words(query)).map((word) => {
      const stem = word.replace(ENDING, "").replaceAll(".", "\\.");
      const ending = word.length > 2 && !/\d$/.test(word) ? "\\p{L}*" : "";
      return new RegExp(`(?<![\\p{L}\\p{N}])${stem}${ending}(?![\\p{L}\\p{N}])`, "gu");
    });
  }

  const anyOf = (terms) => new RegExp(terms.map((term) => term.source).join("|"), "gu");
  const readable = (text) => fold(text).replace(/`[^`]*`/g, (tex) => " ".repeat(tex.length));

  function marked(text, pattern) {
    const parts = [];
    let end = 0;
    for (const { 0: word, index } of fold(text).matchAll(pattern)) {
      const mark = element("mark", { textContent: text.slice(index, index + word.length) });
      parts.push(text.slice(end, index), mark);
      end = index + word.length;
    }
    return [...parts, text.slice(end)];
  }

  /** The best passage of each section in which every term is found. The book's text comes first. */
  function find(query, terms) {
    const share = (text) => terms.filter((term) => text.search(term) >= 0).length / terms.length;
    // A heading or a term that is the query itself counts for more than one that holds it.
    const fit = (name) => share(name) * Math.min(1, terms.length / words(name).length) ** 0.5;
    const phrase = ` ${words(query).join(" ")} `;
    const results = [];
    let isIntroduced = false; // PAGES are in the book's order.
    for (const page of PAGES) {
      for (const section of page.sections) {
        const around = readable(`${page.title} ${section.title}`);
        const found = section.passages.flatMap(([id, text, subjects, isCode], k) => {
          const plain = readable(text);
          if (!share(plain) || share(`${plain} ${around}`) < 1) return [];
          const isExact = ` ${words(plain).join(" ")} `.includes(phrase);
          const about = Math.max(0, ...subjects.map(readable).map(fit));
          const introduces = about === 1 && page.isChapter && !isIntroduced;
          isIntroduced ||= introduces;
          const score =
            introduces * WEIGHT.introduction +
            1 / words(plain).length + // Of equals, the shortest.
            share(plain) * (isCode ? 1 : WEIGHT.prose) +
            about * WEIGHT.subject +
            isExact * (terms.length > 1 ? WEIGHT.phrase : WEIGHT.wholeWord);
          return [{ page, section, id, text: k ? text : (section.passages[1]?.[1] ?? ""), score }];
        });
        if (!found.length) continue;
        const best = found.reduce((a, b) => (b.score > a.score ? b : a));
        best.score += Math.log2(found.length) + share(readable(page.title));
        results.push(best);
      }
    }
    const shelf = ({ page }) => page.isExercises + 2 * page.isReference; // The text comes first.
    return results.sort((a, b) => shelf(a) - shelf(b) || b.score - a.score);
  }

  /** Whole words and formulas around the first match. */
  function excerpt(text, pattern) {
    const first = readable(text).search(pattern) - CHARACTERS_BEFORE;
    const start = Math.max(0, Math.min(first, text.length - CHARACTERS_SHOWN));
    const all = [...text.matchAll(/(?:`[^`]*`|\S)+/g)];
    const kept = all.filter(({ index }) => index >= start && index < start + CHARACTERS_SHOWN);
    const [before, after] = [0, -1].map((k) => (kept.at(k) === all.at(k) ? "" : "…"));
    return before + kept.join(" ") + after;
  }

  const typeset = (text, pattern) =>
    text.split(FORMULA).flatMap((part, k) => {
      const tex = `\\(${part.slice(1, -1)}\\)`;
      return k % 2 ? element("span", { className: "math", textContent: tex }) : marked(part, pattern);
    });

  function item({ page, section, id, text }, query, pattern) {
    const href = `${page.address}?${new URLSearchParams({ find: query })}#${id}`;
    const [link, passage, row] = [element("a", { href }), element("p"), element("li")];
    link.append(...typeset(section.title, pattern));
    passage.append(...typeset(excerpt(text, pattern), pattern));
    const textContent = `${page.isReference ? "Reference: " : ""}${page.title}`;
    row.append(element("small", { textContent }), link, passage);
    return row;
  }

  function showResults(list, query) {
    document.querySelector("article input[name=q]").value = query;
    const terms = termsOf(query);
    if (!terms.length) return;
    const results = find(query, terms);
    list.append(...results.map((result) => item(result, query, anyOf(terms))));
    const count = results.length === 1 ? "1 place" : `${results.length || "No"} places`;
    document.querySelector("#search-summary").textContent = `${count} for “${query}”.`;
    window.MathJax?.startup?.promise?.then(() => MathJax.typeset([list]));
  }

  async function markPassage(place, terms) {
    const passage = place.matches("section") ? place.querySelector("h1, h2, h3, h4") : place;
    const texts = document.createTreeWalker(passage, NodeFilter.SHOW_TEXT);
    const nodes = [];
    while (texts.nextNode()) nodes.push(texts.currentNode);
    for (const text of nodes.filter((node) => !node.parentElement.closest(".math, svg, script"))) {
      text.replaceWith(...marked(text.data, anyOf(terms)));
    }
    await window.MathJax?.startup?.promise; // Formulas and fonts move the text.
    await document.fonts.ready;
    (passage.querySelector("mark") ?? passage).scrollIntoView({ block: "center", behavior: "instant" });
  }

  document.addEventListener("DOMContentLoaded", () => {
    const given = new URLSearchParams(location.search);
    const [list, place] = ["search-results", location.hash.slice(1)].map((id) =>
      document.getElementById(decodeURIComponent(id)),
    );
    const terms = termsOf(given.get("find") ?? "");
    if (list) showResults(list, given.get("q") ?? "");
    else if (place && terms.length) markPassage(place, terms);
  });
}
