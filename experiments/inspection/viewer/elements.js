// Builds elements. Strings only ever become text nodes, so a document's markup stays text.
const byId = (id) => document.getElementById(id);

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "onclick") element.onclick = value;
    else element.setAttribute(name, value);
  }
  element.append(...children);
  return element;
}

const html = (tag, attributes, ...children) =>
  filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const signed = (value) => (value < 0 ? "−" : "+") + Math.abs(value).toFixed(2);
// Steps of the golden angle keep neighbouring labels far apart in hue.
const fillOf = (label) => (label ? `hsl(${(label * 137.5 + 70) % 360} 72% 86%)` : "white");

// Scrolls one panel, and never the page or the notebook around it.
function reveal(element, panel) {
  const [inner, outer] = [element, panel].map((e) => e.getBoundingClientRect());
  if (inner.top < outer.top + 10 || inner.bottom > outer.bottom - 10) {
    panel.scrollTop += inner.top - outer.top - outer.height * 0.6;
  }
}
