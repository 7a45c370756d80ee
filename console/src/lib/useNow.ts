import { useSyncExternalStore } from "react";

const listeners = new Set<() => void>();
let timer: number | undefined;

// One timer serves every age on the page.
function subscribe(listener: () => void) {
  listeners.add(listener);
  timer ??= window.setInterval(() => {
    for (const tick of listeners) tick();
  }, 1000);
  return () => {
    listeners.delete(listener);
    if (listeners.size > 0) return;
    window.clearInterval(timer);
    timer = undefined;
  };
}

/** Derives a value from the clock each second, and renders again only when that value changes. */
export function useNow<Value extends string | number | boolean>(derive: (now: number) => Value): Value {
  return useSyncExternalStore(subscribe, () => derive(Math.floor(Date.now() / 1000) * 1000));
}
