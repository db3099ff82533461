// Keeps the keyboard's place when a refresh replaces, hides or disables the control that has it.
"use strict";

// focused is the control that last had the focus: the element, the ancestors that have an id, and its rank among its twins.
let focused;

const isUsable = (control) => control.isConnected && control.checkVisibility() && !control.matches(":disabled");
const twinsOf = (control, within) => [...within.querySelectorAll(control.localName)].filter((e) => e.textContent === control.textContent);

function noteFocus({ target }) {
  if (!target.closest("main")) {
    // A dialog gives the focus back when it closes.
    if (!target.closest("dialog")) focused = undefined;
    return;
  }
  const ancestors = [];
  for (let e = target.parentElement.closest("[id]"); e; e = e.parentElement.closest("[id]")) ancestors.push(e);
  focused = { control: target, ancestors, rank: ancestors[0] && twinsOf(target, ancestors[0]).indexOf(target) };
}

// restoreFocus prefers the control's replacement, and then the nearest part of the page around it.
function restoreFocus() {
  if (!focused?.ancestors.length || isUsable(focused.control) || $("enlarged").open) return;
  const { control, ancestors, rank } = focused;
  const heir = [twinsOf(control, ancestors[0])[rank], ...ancestors].find((e) => e && isUsable(e));
  if (heir?.tabIndex < 0) heir.tabIndex = -1;
  heir?.focus({ preventScroll: true });
}

addEventListener("focusin", noteFocus);
addEventListener("pointerdown", () => (focused = undefined));
$("enlarged").addEventListener("close", restoreFocus);
new MutationObserver(restoreFocus).observe(document.querySelector("main"), {
  subtree: true, childList: true, attributeFilter: ["hidden", "disabled"],
});
