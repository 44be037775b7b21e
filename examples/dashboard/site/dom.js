export const byId = (id) => document.getElementById(id);

export function html(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

/** Replace the children. If one had the focus, the control with its id gets that and the caret. */
export function fill(parent, children) {
  const { id, selectionStart, selectionEnd } = document.activeElement;
  parent.replaceChildren(...children);
  if (!parent.contains(byId(id))) return;
  byId(id).focus({ preventScroll: true });
  byId(id).setSelectionRange?.(selectionStart, selectionEnd);
}

export function svg(tag, attributes = {}, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

/** Ask in a modal dialog. This resolves with whether the user chose Delete. */
export function confirmDeletion(question) {
  const dialog = byId("confirm");
  byId("question").textContent = question;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => resolve(dialog.returnValue === "delete");
  });
}
