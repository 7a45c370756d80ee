import { type ComponentType, useEffect, useState } from "react";

/** A component whose code can be fetched before it is shown. */
export type Preloadable<Props> = ComponentType<Props> & { preload?: () => Promise<void> };

/**
 * Loads a component's code when it is first shown. React's own `lazy` goes through Suspense, which
 * holds a fallback for 300 ms however fast the code arrives.
 */
export function lazy<Props extends object>(load: () => Promise<{ default: ComponentType<Props> }>): Preloadable<Props> {
  let loaded: ComponentType<Props> | undefined;
  const preload = async () => {
    loaded = (await load()).default;
  };
  // biome-ignore lint/correctness/noComponentHookFactories: called once for each component, as its module loads
  function Lazy(props: Props) {
    const [{ Component, error }, setState] = useState<{ Component?: ComponentType<Props>; error?: unknown }>({
      Component: loaded,
    });
    useEffect(() => {
      if (Component) return;
      preload().then(
        () => setState({ Component: loaded }),
        (error: unknown) => setState({ error }),
      );
    }, [Component]);
    if (error) throw error;
    return Component ? <Component {...props} /> : null;
  }
  return Object.assign(Lazy, { preload });
}
