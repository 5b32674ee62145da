// Building elements. Texts always go in as text, so a name from a file can never become markup.

export function byId(id) {
  return document.getElementById(id);
}

/**
 * Make an element from "tag.class.class", its properties if any, and its children.
 *
 * A property such as "--colour" sets a CSS variable. Children that are false or null are left out.
 */
export function element(description, ...contents) {
  const [tag, ...classes] = description.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  const properties = contents[0]?.constructor === Object ? contents.shift() : {};
  for (const [name, value] of Object.entries(properties)) {
    if (name.startsWith("--")) node.style.setProperty(name, value);
    else node[name] = value;
  }
  node.append(...present(contents));
  return node;
}

/** Replace an element's children, unless they are the same, so that focus and clicks survive. */
export function fill(node, ...children) {
  const filled = node.cloneNode(false);
  filled.append(...present(children));
  if (!filled.isEqualNode(node)) node.replaceChildren(...filled.childNodes);
}

export function button(text, onclick, kind = "button") {
  return element(kind, { type: "button", onclick }, text);
}

export function field(text, input) {
  return element("label.field", text, input);
}

export function progressBar(share) {
  return element("span.bar", { "--share": share });
}

function present(children) {
  return children.flat(2).filter((child) => child || child === 0);
}
