// Switches, sorts and moves what the page already holds. Nothing is computed here, and nothing needs this script.
(() => {
  "use strict";
  const all = (root, selector) => [...root.querySelectorAll(selector)];
  const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

  // What render/packing.py packed.
  function unpacked(element) {
    const bytes = Uint8Array.from(atob(element.dataset.packed), (character) => character.charCodeAt(0));
    return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
  }

  // Whatever can scroll sideways says so, and says it no more once it has.
  const widths = new ResizeObserver((entries) => entries.forEach(({ target }) => hint(target)));
  function hint(box) {
    const hasMore = box.scrollWidth - box.clientWidth - Math.abs(box.scrollLeft) > 4;
    box.classList.toggle("rg-cut", hasMore);
  }
  function watch(box) {
    widths.observe(box);
    box.addEventListener("scroll", () => hint(box), { passive: true });
    return box;
  }

  function showExamples(place, title, table) {
    const box = Object.assign(document.createElement("div"), { className: "rg-scroll", tabIndex: 0 });
    const titles = table ? [...table.rows[0].cells].map((cell) => cell.textContent) : [];
    for (const cell of table ? all(table, "td") : []) cell.dataset.title = titles[cell.cellIndex];
    box.append(table ?? "");
    place.replaceChildren(...(table ? [title, watch(box)] : []));
  }

  const ownButtons = (group) => all(group, ":scope > .rg-models button");
  function showPanel(group, shown) {
    all(group, ":scope > .rg-panel").forEach((panel, index) => panel.classList.toggle("rg-away", index !== shown));
    ownButtons(group).forEach((button, index) => button.setAttribute("aria-pressed", index === shown));
  }

  function showModel(name) {
    for (const group of all(document, ".rg .rg-tabs")) {
      const place = ownButtons(group).findIndex((button) => button.textContent === name);
      if (place >= 0) showPanel(group, place);
    }
  }

  function tabs(group) {
    for (const button of ownButtons(group)) {
      button.addEventListener("click", () => {
        const top = button.getBoundingClientRect().top;
        showModel(button.textContent);
        scrollBy(0, button.getBoundingClientRect().top - top); // what is above may have changed its height
      });
    }
    showPanel(group, Number(group.dataset.start));
  }

  function heatmap(figure) {
    const views = all(figure, ".rg-view");
    const buttons = all(figure, ".rg-switch button");
    const show = (shown) => {
      views.forEach((view, index) => (view.hidden = index !== shown));
      buttons.forEach((button, index) => button.setAttribute("aria-pressed", index === shown));
    };
    buttons.forEach((button, index) => button.addEventListener("click", () => show(index)));
    show(0);
    if (figure.querySelector(".rg-reading")) readCells(figure, views);
  }

  function readCells(figure, views) {
    const reading = figure.querySelector(".rg-reading");
    const chosen = figure.querySelector(".rg-chosen");
    const grids = views.map((view) => all(view, "tbody tr").map((row) => all(row, "td:not(.rg-margin)")));
    const labels = all(views[0], ".rg-labels th").slice(1).map((header) => header.textContent);
    const [columnAxis, rowAxis] = all(views[0], ".rg-axis").map((header) => header.textContent);
    const entry = (row, column) => figure.querySelector(`figure:not(.rg-moved) > * > [data-cell="${row},${column}"]`);
    const place = (row, column) => `${rowAxis}: ${labels[row]}. ${columnAxis}: ${labels[column]}.`;
    const bare = (cell) => (cell.matches(".rg-empty, .rg-diagonal") ? "This cell is empty." : cell.textContent);
    const sentence = (row, column) =>
      entry(row, column)?.firstElementChild.textContent || `${place(row, column)} ${bare(grids[0][row][column])}`;
    const invitation = reading.textContent;
    let resting = invitation;
    figure.addEventListener("rg-move", () => {
      all(figure, ".rg-current").forEach((cell) => cell.classList.remove("rg-current"));
      chosen.replaceChildren();
      const moved = "Each cell's reading and example rows are those of the configured threshold. Reset it to see them.";
      reading.textContent = resting = figure.matches(".rg-moved") ? moved : invitation;
    });

    function choose(row, column) {
      all(figure, ".rg-current").forEach((cell) => cell.classList.remove("rg-current"));
      grids.forEach((grid) => grid[row][column].classList.add("rg-current"));
      reading.textContent = resting = sentence(row, column);
      const [title, examples] = [".rg-among", "table"].map((part) => entry(row, column)?.querySelector(part)?.cloneNode(true));
      title?.prepend(`${place(row, column)} `);
      showExamples(chosen, title, examples);
    }

    // A step past the last cell brings the margin beyond it into view.
    function stepTo(next, cell, [down, right]) {
      if (next) next.focus();
      else if (right) cell.closest(".rg-scroll").scrollBy(right * 1e6, 0);
      else if (down > 0) cell.closest("table").tFoot.scrollIntoView({ block: "nearest" });
      if (next?.nextElementSibling.matches(".rg-margin")) cell.closest(".rg-scroll").scrollBy(1e6, 0);
    }

    // A matrix is one stop for the Tab key, and the arrow keys move within it.
    function listen(grid, cell, row, column) {
      cell.tabIndex = row || column ? -1 : 0;
      cell.addEventListener("mouseenter", () => (reading.textContent = sentence(row, column)));
      cell.addEventListener("mouseleave", () => (reading.textContent = resting));
      cell.addEventListener("click", () => choose(row, column));
      cell.addEventListener("focus", () => {
        grid.flat().forEach((other) => (other.tabIndex = other === cell ? 0 : -1));
        reading.textContent = sentence(row, column);
      });
      cell.addEventListener("keydown", (event) => {
        const step = ARROWS[event.key];
        if (step) stepTo(grid[row + step[0]]?.[column + step[1]], cell, step);
        else if (event.key === "Enter" || event.key === " ") choose(row, column);
        else return;
        event.preventDefault();
      });
    }

    views.forEach((view) => view.querySelector(".rg-scroll").removeAttribute("tabindex"));
    for (const grid of grids) {
      grid.forEach((cells, row) => cells.forEach((cell, column) => listen(grid, cell, row, column)));
    }
  }

  function follow(heatmap, { caption, views }, isMoved) {
    if (!isMoved && !heatmap.matches(".rg-moved")) return;
    const figcaption = heatmap.querySelector("figcaption");
    heatmap.dataset.caption ??= figcaption.textContent;
    figcaption.textContent = isMoved ? caption : heatmap.dataset.caption;
    all(heatmap, ".rg-view").forEach((view, index) => {
      const { texts, colours, key } = views[index];
      all(view, "tbody td, tfoot td").forEach((cell, place) => {
        cell.lastChild.textContent = (cell.firstElementChild ? " " : "") + texts[place];
      });
      all(view, "tbody td:not(.rg-margin)").forEach((cell, place) => (cell.className = `rg-${colours[place]}`));
      view.querySelector(".rg-deepest").textContent = key;
    });
    heatmap.classList.toggle("rg-moved", isMoved);
    heatmap.dispatchEvent(new Event("rg-move"));
  }

  async function slider(figure) {
    const input = figure.querySelector("input");
    const places = all(figure, ".rg-frame td span, .rg-frame dd > *, .rg-reading");
    const heatmap = document.getElementById(figure.dataset.moves);
    const frames = await unpacked(figure);
    const show = () => {
      const frame = frames[input.valueAsNumber];
      places.forEach((place, index) => (place.textContent = frame.texts[index]));
      all(figure, ".rg-shown").forEach((picture, index) => (picture.hidden = index !== input.valueAsNumber));
      figure.querySelector(".rg-control b").textContent = frame.position;
      input.setAttribute("aria-valuetext", frame.position);
      if (heatmap) follow(heatmap, frame, input.value !== input.defaultValue);
    };
    // The other models' sliders go to the same position, if they have it. With no position, they go back.
    const announce = (position) => {
      for (const other of all(figure.closest(".rg-tabs") ?? figure, ".rg-control input")) {
        other.dispatchEvent(new CustomEvent("rg-go", { detail: position }));
      }
    };
    input.addEventListener("rg-go", ({ detail }) => {
      const place = frames.findIndex((frame) => frame.position === detail);
      input.value = place < 0 ? input.defaultValue : place;
      show();
    });
    input.addEventListener("input", () => announce(frames[input.valueAsNumber].position));
    figure.querySelector(".rg-control button").addEventListener("click", () => announce(null));
    show();
  }

  // A heading sorts upwards, then downwards, then back to the report's own order.
  function table(figure) {
    const body = figure.querySelector("tbody");
    const rows = [...body.rows];
    const headings = all(figure, "thead th");
    const words = new Intl.Collator(undefined, { numeric: true });
    if (rows.length < 3) return;

    const order = (column, sign) => (a, b) => {
      const [first, second] = [a.cells[column], b.cells[column]];
      const [hasFirst, hasSecond] = [first, second].map((cell) => "value" in cell.dataset);
      if (hasFirst && hasSecond) return sign * (first.dataset.value - second.dataset.value);
      // What has no number stays last, whichever the direction.
      return hasSecond - hasFirst || sign * words.compare(first.textContent, second.textContent);
    };

    headings.forEach((heading, column) => {
      const button = Object.assign(document.createElement("button"), { type: "button", className: "rg-sort" });
      button.setAttribute("aria-label", `Sort by ${heading.textContent}`);
      heading.append(button);
      heading.addEventListener("click", (event) => {
        if (event.target.closest("a")) return;
        const next = { null: "ascending", ascending: "descending" }[heading.getAttribute("aria-sort")];
        headings.forEach((other) => other.removeAttribute("aria-sort"));
        if (next) heading.setAttribute("aria-sort", next);
        body.append(...(next ? [...rows].sort(order(column, next === "ascending" ? 1 : -1)) : rows));
      });
    });
  }

  // A link to a folded section, or to something inside one, opens it.
  function unfold(id, { scroll = true } = {}) {
    const target = document.getElementById(id);
    if (!target) return;
    const closed = all(document, ".rg details.rg-fold:not([open])").filter(
      (fold) => fold.contains(target) || (fold.matches(".rg-under-heading") && fold.parentElement.previousElementSibling?.contains(target)),
    );
    closed.forEach((fold) => (fold.open = true));
    const panel = target.closest(".rg-away");
    if (panel) showModel(ownButtons(panel.parentElement)[all(panel.parentElement, ":scope > .rg-panel").indexOf(panel)].textContent);
    if ((closed.length || panel) && scroll) target.scrollIntoView();
  }

  function start() {
    const explorer = async (figure) => rgExplorer(figure, await unpacked(figure), showExamples);
    all(document, ".rg .rg-scroll").forEach(watch);
    for (const [kind, enliven] of Object.entries({ tabs, heatmap, slider, table, explorer })) {
      for (const figure of all(document, `.rg .rg-${kind}:not(.rg-live)`)) {
        figure.classList.add("rg-live");
        enliven(figure);
      }
    }
    unfold(location.hash.slice(1));
    if (document.querySelector(".rg, link[href$='assets/stylesheets/theme.css']")) mendMaterial();
  }

  // Material leaves its search dialog without a name, and the button of its menu out of the keyboard's reach.
  function mendMaterial() {
    document.querySelector(".md-search:not([aria-label])")?.setAttribute("aria-label", "Search this site");
    const menu = document.querySelector(".md-header__button[for=__drawer]:not(:has(button))");
    if (!menu) return;
    const button = Object.assign(document.createElement("button"), { type: "button", ariaLabel: "Menu" });
    button.style.cssText = "display: block; color: inherit; cursor: pointer";
    button.append(...menu.childNodes);
    button.addEventListener("click", () => menu.control.click());
    menu.append(button);
  }

  addEventListener("hashchange", () => unfold(location.hash.slice(1)));
  // The browser scrolls after a click, once it has noted the place to go back to.
  addEventListener("click", (event) => unfold(event.target.closest?.("a")?.hash?.slice(1), { scroll: false }));
  addEventListener("beforeprint", () => {
    const closed = all(document, ".rg details.rg-fold:not([open])");
    closed.forEach((fold) => (fold.open = true));
    addEventListener("afterprint", () => closed.forEach((fold) => (fold.open = false)), { once: true });
  });
  // Material can change pages without loading them, and announces each one.
  if (window.document$) window.document$.subscribe(start);
  else if (document.readyState === "loading") addEventListener("DOMContentLoaded", start);
  else start();
})();
