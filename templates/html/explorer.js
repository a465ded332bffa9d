// Finds a class, lists its row and its column, and zooms the matrix. Every number comes ready, in `levels`.
function rgExplorer(figure, levels, showExamples) {
  "use strict";
  const SIDE = 520, GUTTER = 128, CLOSEST = 12, MOST_NAMES = 26, MOST_MATCHES = 12, NAME_LENGTH = 17;
  const all = (selector) => [...figure.querySelectorAll(selector)];
  const one = (selector) => figure.querySelector(selector);
  const made = (tag, properties, ...children) => {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
  };
  const drawn = (tag, attributes, ...children) => {
    const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    element.append(...children);
    return element;
  };
  const svg = one(".rg-map svg"), reading = one(".rg-map .rg-reading"), invitation = reading.textContent;
  const finest = levels.length - 1;
  let level, chosen, view; // `view` is the first row, the first column and the number of each that the map shows

  function stepTo(depth, place, text = levels[depth].entries[place].name) {
    const onclick = () => {
      open(depth, place);
      one(".rg-entry-name").focus();
    };
    return made("button", { type: "button", className: "rg-step", onclick }, text);
  }

  function open(depth, place, isFollowing = false) {
    const { name, totals, stats, examples, example_note: [note, command] } = levels[depth].entries[place];
    const span = level === levels[depth] ? view.span : Infinity;
    [level, chosen] = [levels[depth], place];
    one(".rg-entry-name").textContent = name;
    one(".rg-level").textContent = level.caption;
    one(".rg-deepest").textContent = `A stronger colour is more, up to ${level.deepest}.`;
    all(".rg-entry .rg-aside b").forEach((total, index) => (total.textContent = totals[index]));
    all(".rg-entry dd").forEach((stat, index) => {
      [stat.firstElementChild.textContent, stat.lastElementChild.textContent] = stats[index] ?? ["n/a", ""];
    });
    all(".rg-line tbody").forEach((body, axis) => {
      const rows = level.cells.filter((cell) => cell[axis] === place).map((cell) => {
        const other = cell[1 - axis] === place ? `${name} (right)` : stepTo(depth, cell[1 - axis]);
        return made("tr", {}, made("td", { className: "rg-words" }, other), made("td", {}, cell[3]), made("td", {}, cell[4 + axis]));
      });
      body.replaceChildren(...(rows.length ? rows : [made("tr", {}, made("td", { className: "rg-words", colSpan: 3 }, "No rows"))]));
    });
    const table = one("template").content.firstElementChild.cloneNode(true);
    table.tBodies[0].append(...examples.map((row) => made("tr", {}, ...row.map((value) => made("td", {}, value)))));
    const title = made("p", {}, `Errors of ${name}: ${note}.`, ...(command ? [" For all: ", made("code", {}, command)] : []));
    showExamples(one(".rg-chosen"), title, examples.length ? table : null);
    look(place, place, span);
    if (!isFollowing) figure.closest(".rg-tabs")?.dispatchEvent(new CustomEvent("rg-open", { detail: { figure, depth, name } }));
  }

  // The switch between models then keeps to one class.
  figure.closest(".rg-tabs")?.addEventListener("rg-open", ({ detail }) => {
    const place = levels[detail.depth].entries.findIndex(({ name }) => name === detail.name);
    if (detail.figure !== figure && place >= 0) open(detail.depth, place, true);
  });

  // Centres the map on a cell, as far as its edges allow.
  function look(row, column, wanted) {
    const size = level.entries.length, span = Math.min(size, Math.max(CLOSEST, Math.round(wanted)));
    const first = (middle) => Math.max(0, Math.min(size - span, Math.round(middle + 0.5 - span / 2)));
    view = { row: first(row), column: first(column), span };
    all(".rg-tools button").forEach((button, index) => (button.disabled = index ? span === size : span <= CLOSEST));
    draw();
  }

  function cut(text) {
    const letters = [...text], half = (NAME_LENGTH - 1) / 2;
    return letters.length > NAME_LENGTH ? [...letters.slice(0, half), "…", ...letters.slice(-half)].join("") : text;
  }

  // A name that would be cut to look like another in view shows the part in which they differ.
  function shortened(name, inView) {
    const alike = inView.filter((other) => other !== name && cut(other) === cut(name));
    const shared = Math.max(0, ...alike.map((other) => name.split("").findIndex((letter, at) => letter !== other[at])));
    const start = Math.max(name.lastIndexOf(" ", shared) + 1, shared - 4);
    return shared ? `${[...name].slice(0, 5).join("")}…${[...name.slice(start)].slice(0, NAME_LENGTH - 7).join("")}…` : cut(name);
  }

  function draw() {
    const room = SIDE - GUTTER, unit = room / view.span;
    const x = (column) => GUTTER + (column - view.column) * unit, y = (row) => GUTTER + (row - view.row) * unit;
    const within = (place, first) => place >= first && place < first + view.span;
    const paths = new Map(), marks = [];
    for (const [row, column, colour, count] of level.cells.toReversed()) {
      if (!within(row, view.row) || !within(column, view.column)) continue;
      paths.set(colour, `${paths.get(colour) ?? ""}M${x(column)} ${y(row)}h${unit}v${unit}h${-unit}z`);
      if (unit < 2 + 6.5 * count.length || unit < 14) continue;
      marks.push(drawn("text", { x: x(column + 0.5), y: y(row + 0.5), "text-anchor": "middle" }, count));
    }
    const steps = [...Array(view.span).keys()].filter((step) => step % Math.ceil(view.span / MOST_NAMES) === 0);
    const axes = [
      [view.row, (row) => ({ x: GUTTER - 5, y: y(row + 0.5), "text-anchor": "end" })],
      [view.column, (column) => ({ transform: `translate(${x(column + 0.5)} ${GUTTER - 5}) rotate(-90)` })],
    ];
    for (const [first, placed] of axes) {
      const names = steps.map((step) => level.entries[first + step].name);
      marks.push(...names.map((name, index) => drawn("text", placed(first + steps[index]), shortened(name, names), drawn("title", {}, name))));
    }
    const thick = Math.max(unit, 2);
    svg.replaceChildren(
      drawn("rect", { x: GUTTER, y: GUTTER, width: room, height: room }),
      within(chosen, view.row) ? drawn("rect", { class: "rg-band", x: GUTTER, y: y(chosen), width: room, height: thick }) : "",
      within(chosen, view.column) ? drawn("rect", { class: "rg-band", x: x(chosen), y: GUTTER, width: thick, height: room }) : "",
      drawn("g", { class: unit < 4 ? "rg-tiny" : "" }, ...[...paths].map(([colour, d]) => drawn("path", { class: `rg-${colour}`, d }))),
      ...marks,
    );
  }

  function cellAt(event) {
    const point = new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
    const [down, across] = [point.y, point.x].map((at) => Math.floor(((at - GUTTER) / (SIDE - GUTTER)) * view.span));
    return Math.min(down, across) < 0 || Math.max(down, across) >= view.span ? null : [view.row + down, view.column + across];
  }

  function read(place) {
    if (!place) return invitation;
    const cell = level.cells.find(([row, column]) => row === place[0] && column === place[1]);
    const [truth, predicted] = place.map((index) => level.entries[index].name);
    const amount = cell ? `${cell[3]}, which is ${cell[4]} of its row and ${cell[5]} of its column.` : "None are listed.";
    return `Truth: ${truth}. Predicted: ${predicted}. ${amount}`;
  }

  const middle = () => [view.row, view.column].map((first) => first + (view.span - 1) / 2);
  svg.addEventListener("pointermove", (event) => (reading.textContent = read(cellAt(event))));
  svg.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && (reading.textContent = invitation));
  svg.addEventListener("click", (event) => {
    const place = cellAt(event), [row, column] = place ?? [];
    if (!place) return;
    const [centre, span] = [middle(), view.span];
    if (span > MOST_NAMES) return look(row, column, span / 4);
    open(levels.indexOf(level), row);
    look(...centre, span);
    reading.textContent = read(place);
  });
  svg.addEventListener("keydown", (event) => {
    const step = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key];
    if (!step) return;
    event.preventDefault();
    look(...middle().map((at, axis) => at + step[axis] * Math.ceil(view.span / 4)), view.span);
  });
  const [zoomIn, zoomOut, whole] = all(".rg-tools button");
  zoomIn.onclick = () => look(...(view.span === level.entries.length ? [chosen, chosen] : middle()), view.span / 3);
  zoomOut.onclick = () => look(...middle(), view.span * 3);
  whole.onclick = () => look(0, 0, Infinity);

  // A whole name comes first, then those that start with the words, then those that hold them.
  const input = one(".rg-finder input");
  input.addEventListener("input", () => {
    const wanted = input.value.trim().toLowerCase();
    const rank = (text) => [text === wanted, text.startsWith(wanted), text.includes(wanted)].indexOf(true);
    const ranks = levels.flatMap(({ entries }, depth) => entries.map(({ name, label }, place) => {
      return [depth, place, label.toLowerCase() === wanted ? 0 : rank(name.toLowerCase())];
    }));
    const found = ranks.filter((each) => wanted && each[2] >= 0).sort((a, b) => a[2] - b[2] || b[0] - a[0]);
    const rest = found.length > MOST_MATCHES ? "There are more. Type on to narrow them down." : wanted && !found.length ? "No name holds that." : "";
    one(".rg-matches").replaceChildren(...found.slice(0, MOST_MATCHES).map(([depth, place]) => stepTo(depth, place)), rest);
    if (found.length) open(found[0][0], found[0][1]);
  });

  // A group's members are made when it is first opened. Opening and closing it shows the group itself.
  function branch(depth, place) {
    const { name } = levels[depth].entries[place];
    const members = (levels[depth + 1]?.entries ?? []).flatMap((entry, index) => (entry.parent === place ? [index] : []));
    if (depth === finest) return stepTo(depth, place);
    if (members.length === 1 && levels[depth + 1].entries[members[0]].name === name) return branch(depth + 1, members[0]);
    const group = made("details", { className: "rg-branch" }, made("summary", {}, name));
    group.addEventListener("toggle", () => {
      if (group.children.length === 1) group.append(...members.map((member) => branch(depth + 1, member)));
      open(depth, place);
    });
    return group;
  }

  if (finest) one(".rg-tree").append(...levels[0].entries.map((_, place) => branch(0, place)));
  open(finest, levels[finest].start, true);
}
