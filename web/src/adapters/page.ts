// What the page itself tells the adapters: that it is left or back in use, that the user is typing,
// and that another of its adapters has saved.

function listen(names: string[], listener: (event: Event) => void): () => void {
  for (const name of names) globalThis.addEventListener?.(name, listener, true);
  return () => {
    for (const name of names) globalThis.removeEventListener?.(name, listener, true);
  };
}

/** A page that was frozen, or in the back/forward cache, has not heard of other tabs' saves. */
export function onReturn(listener: () => void): () => void {
  return listen(["visibilitychange", "resume", "pageshow", "focus"], ({ target }) => {
    if (!(target instanceof Element)) listener(); // A field that gets the focus is no return.
  });
}

export function onLeave(listener: () => void): () => void {
  return listen(["pagehide"], listener);
}

/** Typing lasts from the first input until the field is left or its value is entered. */
export function watchTyping(onEnd: () => void): { isTyping(): boolean; stop(): void } {
  let field: Element | undefined;
  const stop = listen(["input", "change", "submit", "focusout"], ({ type, target }) => {
    const wasTyping = !!field;
    field = type === "input" && target instanceof Element ? target : undefined;
    if (wasTyping && !field) onEnd();
  });
  return { isTyping: () => !!field?.isConnected, stop };
}

/** A store hears only of other tabs' saves, so the adapters in one page tell each other of theirs. */
export function pageChanges() {
  const name = "portside:change";
  let isOwn = false;
  return {
    report(key: string): void {
      isOwn = true;
      globalThis.dispatchEvent?.(new CustomEvent(name, { detail: key }));
      isOwn = false;
    },
    subscribe: (listener: (key: string) => void) =>
      listen([name], (event) => isOwn || listener((event as CustomEvent).detail)),
  };
}
