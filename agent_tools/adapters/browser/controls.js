// Lists the controls and texts of one document, with those of its frames, as JSON.
// A box is [left, top, right, bottom] in CSS pixels of the document's viewport.
({ ui, number, frames }) => {
  const own = (window[Symbol.for("playproof")] ??= {});
  const size = [innerWidth, innerHeight];
  const loading = own.unityLoads ? "Unity build" : document.readyState === "loading" ? "page" : "";

  // Frames are counted only while somebody looks, so that nothing runs on in a page that we have left.
  own.lookedAt = performance.now();
  if (number === 0 && !own.counter) {
    own.counter = { id: Math.random(), frames: 0 };
    requestAnimationFrame(function count() {
      own.counter.frames++;
      if (performance.now() - own.lookedAt < 10000) requestAnimationFrame(count);
      else own.counter = null;
    });
  }
  const answer = (entries) => JSON.stringify({ size, loading, counter: own.counter, entries });
  if (!ui || loading || !document.documentElement) return answer([]);

  const BUTTONS = ["button", "link", "tab", "menuitem", "option", "treeitem"];
  const TOGGLES = ["checkbox", "radio", "switch", "menuitemcheckbox", "menuitemradio"];
  const INPUTS = { checkbox: "toggle", radio: "toggle", range: "slider" };
  const INPUT_BUTTONS = ["button", "submit", "reset", "image", "file"];
  const PICTURES = ["canvas", "img", "video", "iframe"];
  const SPOTS = [[0.5, 0.5], [0.15, 0.5], [0.85, 0.5], [0.5, 0.15], [0.5, 0.85]];
  const NOWHERE = [0, 0, 0, 0];

  // Boxes

  const boxOf = (rect) => [rect.left, rect.top, rect.right, rect.bottom];
  const merge = (a, b, low, high) => a.map((side, at) => (at < 2 ? low : high)(side, b[at]));
  const common = (a, b) => merge(a, b, Math.max, Math.min);
  const union = (boxes) => boxes.reduce((a, b) => merge(a, b, Math.min, Math.max));
  // Text for screen readers is left one pixel.
  const hasArea = (box) => box[2] - box[0] > 1 && box[3] - box[1] > 1;
  const contains = (box, [x, y]) => box[0] <= x && x < box[2] && box[1] <= y && y < box[3];
  const parts = (boxes, clip) => boxes.map((box) => common(box, clip)).filter(hasArea);
  const spot = (box, [x, y]) => [box[0] + (box[2] - box[0]) * x, box[1] + (box[3] - box[1]) * y];

  // The view inside an element: `seen` is on screen now, and `reach` is what scrolling can bring there.
  function narrowed(view, box, scroller, overflows) {
    const seen = [...view.seen], reach = [...view.reach];
    overflows.forEach((overflow, axis) => {
      if (overflow === "visible") return;
      for (const clip of [seen, reach]) {
        clip[axis] = Math.max(clip[axis], box[axis]);
        clip[axis + 2] = Math.min(clip[axis + 2], box[axis + 2]);
      }
      if (overflow === "hidden" || overflow === "clip" || reach[axis + 2] - reach[axis] <= 1) return;
      reach[axis] = box[axis] - (axis ? scroller.scrollTop : scroller.scrollLeft);
      reach[axis + 2] = reach[axis] + (axis ? scroller.scrollHeight : scroller.scrollWidth);
    });
    return { seen, reach };
  }

  // The tree as it is drawn, through shadow roots and slots

  function holds(outer, node) {
    while (node && node !== outer) node = node.assignedSlot ?? node.parentNode ?? node.host;
    return Boolean(node);
  }

  function childrenOf(element) {
    if (element.shadowRoot) return element.shadowRoot.childNodes;
    if (element.matches("details:not([open])")) return element.querySelectorAll(":scope > summary");
    if (element.matches("select, textarea, canvas, iframe, video, audio, noscript")) return [];
    const assigned = element.assignedNodes?.();
    return assigned?.length ? assigned : element.childNodes;
  }

  // What an element is

  const nameOf = (element) =>
    ["data-testid", "id", "name"].map((key) => element.getAttribute(key)).find(Boolean) ?? "";

  function kindOf(element, style, parent) {
    const tag = element.localName, role = element.getAttribute("role");
    // A custom element with nothing to read may have a closed shadow root, which only pixels can show.
    if (tag === "canvas" || (element.matches(":defined:empty") && tag.includes("-") && !element.shadowRoot)) {
      return "canvas";
    }
    if (tag === "input") return INPUTS[element.type] ?? (INPUT_BUTTONS.includes(element.type) ? "button" : "field");
    if (tag === "select") return "dropdown";
    if (tag === "textarea" || (element.isContentEditable && !element.parentElement?.isContentEditable)) return "field";
    if (TOGGLES.includes(role)) return "toggle";
    if (role === "slider") return "slider";
    if (BUTTONS.includes(role) || element.matches("button, a[href], summary")) return "button";
    if (element.matches("html, body, label") || parent.owner) return null;
    if (element.getAttribute("draggable") === "true") return "draggable";
    const looksClickable = element.onclick || (style.cursor === "pointer" && parent.cursor !== "pointer");
    return looksClickable && !element.querySelector("canvas, iframe") ? "button" : null;
  }

  function valueOf(element, kind) {
    if (kind === "toggle") return element.checked ?? element.ariaChecked === "true";
    if (kind === "slider") return Number(element.value ?? element.ariaValueNow);
    if (kind === "dropdown") return [...element.selectedOptions].map((option) => option.label).join(", ");
    if (element.matches("a[href]")) return siteOf(element);
    if (kind !== "field") return null;
    return starred(element.value ?? element.innerText, element);
  }

  // Where a link leads, if that is away from this site. The rest of the address may be private.
  function siteOf(link) {
    if (!link.protocol || link.protocol === "javascript:" || link.origin === location.origin) return null;
    return link.host ? link.origin : link.protocol;
  }

  function starred(text, element) {
    const isSecret = element.type === "password" || getComputedStyle(element).webkitTextSecurity !== "none";
    return isSecret ? "*".repeat([...text].length) : text;
  }

  function writtenOn(element, kind, value) {
    if (element.matches("input[type=submit]")) return element.value || "Submit";
    if (element.matches("input[type=button], input[type=reset]")) return element.value;
    return kind === "field" || kind === "dropdown" ? value || element.placeholder || "" : "";
  }

  const describedAs = (element) =>
    element.ariaLabel || element.labels?.[0]?.innerText.trim() || element.placeholder || element.title ||
    element.alt || element.querySelector("img[alt]")?.alt || "";

  // What is in front of it

  function inFront(element, kind, [x, y]) {
    if (getComputedStyle(element).pointerEvents === "none") return []; // Hit tests cannot tell.
    const stack = element.getRootNode().elementsFromPoint(x, y);
    const isPart = (each) => kind !== "label" || getComputedStyle(each).display.startsWith("inline");
    const end = stack.findIndex((each) => holds(each, element) || (holds(element, each) && isPart(each)));
    return stack.slice(0, end < 0 ? undefined : end).filter((each) => each.closest("label")?.control !== element);
  }

  function isOpaque(element, point) {
    // A dialog is also hit through its backdrop.
    if (!contains(boxOf(element.getBoundingClientRect()), point)) return false;
    const style = getComputedStyle(element);
    if (style.opacity < 0.9 || !element.checkVisibility({ opacityProperty: true })) return false;
    const alpha = style.backgroundColor.match(/^rgba\(.*, (.*)\)$|\/ (.*)\)$/);
    const isFilled = !alpha || (alpha[1] ?? alpha[2]) >= 0.9;
    return isFilled || style.backgroundImage.includes("url(") || PICTURES.includes(element.localName);
  }

  function drawsNothing(element) {
    if (!element.checkVisibility({ opacityProperty: true })) return true;
    const { backgroundColor, backgroundImage, backdropFilter } = getComputedStyle(element);
    const isClear = /^rgba\(.*, 0\)$/.test(backgroundColor) && backgroundImage === "none" && backdropFilter === "none";
    // One with something inside may be a dialog's backdrop.
    return isClear && !element.childElementCount && !element.textContent.trim() && !PICTURES.includes(element.localName);
  }

  // The list

  const entries = [], elements = new Map();
  own.keys ??= new WeakMap();
  own.count ??= Math.floor(Math.random() * 2 ** 40); // So that no key is also one of an earlier document.

  function identify(element) {
    if (!own.keys.has(element)) own.keys.set(element, ++own.count);
    elements.set(own.keys.get(element), element);
    return [number, own.keys.get(element)];
  }

  function hide(entry) {
    Object.assign(entry, { text: "", hidden_text: entry.text || entry.hidden_text });
  }

  function list(entry, element, boxes, view, firstChoice) {
    const shown = parts(boxes, view.seen);
    if (!shown.length) {
      if (entry.kind === "label" || entry.kind === "canvas" || !parts(boxes, view.reach).length) return;
      const point = spot(union(boxes), SPOTS[0]).map((at, axis) => Math.max(0, Math.min(at, size[axis] - 1)));
      hide(entry);
      entries.push({ ...entry, box: [...point, ...point], point: null });
      return;
    }
    entries.push(Object.assign(entry, { box: union(shown) }));
    if (entry.kind === "canvas") return;
    const points = SPOTS.map((each) => spot(shown[0], each));
    if (firstChoice && contains(view.seen, firstChoice)) points.unshift(firstChoice);
    const coversAt = (point) => inFront(element, entry.kind, point);
    entry.point = points.find((point) => !coversAt(point).length) ?? null;
    if (entry.point) return;
    const [cover] = coversAt(points[0]);
    entry.covered_by = nameOf(cover) || cover.classList[0] || cover.localName;
    // A menu or a dialog may also have a clear backdrop beside it, but that covers the whole page.
    const isPatch = cover.offsetWidth * cover.offsetHeight < 0.5 * size[0] * size[1];
    if (isPatch && coversAt(points[0]).every(drawsNothing)) entry.cover_is_unseen = true;
    if (points.every((point) => coversAt(point).some((each) => isOpaque(each, point)))) hide(entry);
  }

  function listFrame(element, style, { view, path }) {
    const rect = element.getBoundingClientRect(), scale = rect.width / element.offsetWidth;
    const inner = frames.find(([each]) => each === element)?.[1];
    if (!inner) return list({ kind: "canvas", name: nameOf(element), path }, element, [boxOf(rect)], view);
    const origin = [
      rect.left + (element.clientLeft + parseFloat(style.paddingLeft)) * scale,
      rect.top + (element.clientTop + parseFloat(style.paddingTop)) * scale,
    ];
    const moved = (shape) => shape?.map((at, axis) => origin[axis % 2] + at * scale);
    for (const entry of JSON.parse(inner)) {
      const outer = { ...entry, path: `${path}/${entry.path}`, point: null };
      if (hasArea(entry.box)) list(outer, element, [moved(entry.box)], view, moved(entry.point));
      else list(outer, element, [boxOf(rect)], { seen: NOWHERE, reach: view.reach });
    }
  }

  // Texts. A run is what reads as one: its pieces follow each other with no block and no wide gap between.

  const runs = [[]], controls = [], range = document.createRange();
  const endRun = () => runs.at(-1).length && runs.push([]);
  const isBlank = (piece) => !piece.boxes;
  const joined = (pieces) => pieces.map((piece) => piece.text).join("").replace(/ *(\s) */g, "$1").trim();
  const isShown = (piece) => isBlank(piece) || parts(piece.boxes, piece.place.view.seen).length;

  function addText(node, place) {
    if (!node.data.trim()) return runs.at(-1).push({ text: " ", place });
    if (place.style.visibility !== "visible") return;
    range.selectNodeContents(node);
    const boxes = [...range.getClientRects()].map(boxOf).filter(hasArea);
    if (!boxes.length) return;
    const last = runs.at(-1).findLast((piece) => !isBlank(piece))?.boxes.at(-1), [first] = boxes;
    if (last && first[0] - last[2] > 0.6 * (last[3] - last[1])) endRun();
    const text = place.style.whiteSpaceCollapse === "collapse" ? node.data.replace(/\s+/g, " ") : node.data;
    runs.at(-1).push({ text: starred(text, place.element), boxes, place });
  }

  function listLabel(pieces) {
    const shown = pieces.filter(isShown), drawn = shown.filter((piece) => !isBlank(piece));
    if (!drawn.length) return;
    const { element, path, enabled } = drawn[0].place;
    const entry = { kind: "label", text: joined(shown), name: nameOf(element), path, enabled };
    const control = element.closest("label")?.control;
    if (control?.matches("input, select, textarea")) {
      const kind = kindOf(control);
      entry.setter = { kind, value: valueOf(control, kind), element: identify(control) };
      entry.enabled &&= !control.matches(":disabled");
    }
    const boxes = drawn.flatMap((piece) => parts(piece.boxes, piece.place.view.seen));
    list(entry, element, boxes, screen);
  }

  function listControl({ kind, place: { element, style, path, enabled }, view, texts }) {
    // As in Unity, its text is the first one inside it. But a button is read whole: "Don't" above "Save".
    const isWhole = element.matches("button, [role=button]") || kind === "field";
    const caption = isWhole ? texts : texts.slice(0, 1), value = valueOf(element, kind);
    texts.slice(caption.length).forEach(listLabel);
    const read = (pieces) => pieces.map(joined).filter(Boolean).join("\n");
    const entry = {
      kind, value, path,
      text: read(caption.map((pieces) => pieces.filter(isShown))) || writtenOn(element, kind, value),
      hidden_text: describedAs(element) || read(caption),
      name: nameOf(element),
      enabled: kind === "canvas" || (enabled && style.pointerEvents !== "none" && !element.matches(":disabled")),
      setter: { kind, value, element: identify(element) },
    };
    if (kind === "button" && entry.text) entry.hidden_text = "";
    list(entry, element, [...element.getClientRects()].map(boxOf), view);
  }

  function visit(element, parent) {
    const style = getComputedStyle(element), hasBox = style.display !== "contents";
    if (style.display === "none" || style.opacity === "0") return;
    if (element.localName === "br") return runs.at(-1).push({ text: "\n", place: parent });
    const isOnTop = element.matches(":modal, :popover-open");
    const view = isOnTop ? screen : (parent[style.position] ?? parent.view);
    const name = nameOf(element), step = (name || element.localName).replaceAll("/", "|");
    const place = {
      ...parent, element, style, view,
      cursor: style.cursor,
      path: parent.scope + step,
      scope: name ? `${parent.scope}${step}/` : parent.scope,
      enabled: parent.enabled && !element.inert && element.ariaDisabled !== "true",
    };
    const isDrawn = hasBox && style.visibility === "visible";
    if (isDrawn && element.matches("iframe, frame")) listFrame(element, style, place);
    const kind = isDrawn && kindOf(element, style, parent);
    if (kind) controls.push((place.owner = { kind, place, view, texts: [] }));
    if (hasBox && style.display !== "inline" && element !== root && element !== viewportStyler) {
      const overflows = [style.overflowX, style.overflowY];
      if (overflows.some((each) => each !== "visible")) {
        place.view = narrowed(view, boxOf(element.getBoundingClientRect()), element, overflows);
      }
    }
    // An element that is placed freely escapes the clipping of all ancestors but those that it is placed in.
    if (style.transform !== "none") place.fixed = place.view;
    if (style.transform !== "none" || style.position !== "static") place.absolute = place.view;
    const isInline = kind ? style.display === "inline" : style.display.startsWith("inline");
    const standsAlone = hasBox && (!isInline || element.localName === "label");
    if (standsAlone) endRun();
    for (const child of style.contentVisibility === "hidden" ? [] : childrenOf(element)) {
      if (child.nodeType === Node.TEXT_NODE) addText(child, place);
      else if (child.nodeType === Node.ELEMENT_NODE) visit(child, place);
    }
    if (standsAlone) endRun();
  }

  const root = document.documentElement, viewport = [0, 0, ...size], screen = { seen: viewport, reach: viewport };
  const viewportStyler = (getComputedStyle(root).overflow === "visible" && document.body) || root;
  const { overflowX, overflowY } = getComputedStyle(viewportStyler);
  const scrolls = [overflowX, overflowY].map((each) => (each === "visible" ? "auto" : each));
  const page = narrowed(screen, viewport, document.scrollingElement ?? root, scrolls);
  visit(root, { view: page, absolute: page, fixed: screen, scope: "", enabled: true });

  for (const run of runs) {
    const owners = new Set(run.filter((piece) => !isBlank(piece)).map((piece) => piece.place.owner));
    for (const owner of owners) {
      if (owner) owner.texts.push(run.filter((piece) => piece.place.owner === owner));
      else listLabel(run); // With its links, which are part of the sentence.
    }
  }
  controls.forEach(listControl);
  own.elements = elements;
  return answer(entries);
}
