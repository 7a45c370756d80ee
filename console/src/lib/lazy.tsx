import { type ComponentType, useEffect, useState } from "react";

/**
 * Loads a component's code when it is first shown. React's own `lazy` goes through Suspense, which
 * holds a fallback for 300 ms however fast the code arrives.
 */
export function lazy<Props extends object>(
  load: () => Promise<{ default: ComponentType<Props> }>,
): ComponentType<Props> {
  let loaded: ComponentType<Props> | undefined;
  // biome-ignore lint/correctness/noComponentHookFactories: called once for each component, as its module loads
  return function Lazy(props: Props) {
    const [{ Component, error }, setState] = useState<{ Component?: ComponentType<Props>; error?: unknown }>({
      Component: loaded,
    });
    useEffect(() => {
      if (Component) return;
      load().then(
        (module) => {
          loaded = module.default;
          setState({ Component: loaded });
        },
        (error: unknown) => setState({ error }),
      );
    }, [Component]);
    if (error) throw error;
    return Component ? <Component {...props} /> : null;
  };
}
