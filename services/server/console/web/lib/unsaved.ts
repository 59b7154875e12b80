// An element that holds work which is stored nowhere says so, with the attribute `data-unsaved`.

export const hasUnsaved = (within: ParentNode = document) =>
  within.querySelector("[data-unsaved]") !== null;

/** Asks, if there is work to lose. The browser's own question can hold up a navigation. */
export const mayDiscard = (within?: ParentNode) =>
  !hasUnsaved(within) || confirm("Discard your unsaved changes?");
